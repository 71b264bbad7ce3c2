// A read gives a value, or is unread with a reason. Unread is not absent: it may only take actions away from the warden,
// and it never closes a finding.

import * as z from 'zod';

export const failedReadSchema = z.object({
  what: z.string(),
  why: z.string(),
  /** The IAM actions or RBAC operations that the read needs, if the failure was permission denied. */
  deniedActions: z.array(z.string()),
});

/** A read that failed without failing the run. */
export type FailedRead = z.infer<typeof failedReadSchema>;

export type Read<T> = { value: T; unread?: undefined } | { value?: undefined; unread: FailedRead };

export const isDenial = ({ deniedActions }: FailedRead): boolean => deniedActions.length > 0;
