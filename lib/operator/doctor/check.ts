import { z } from 'zod';
import type { Finding } from '../../findings/catalogue/index.js';
import { severityOf } from '../../findings/model.js';
import { joinMessages, msg, print } from '../../util/message.js';

/** One thing that `doctor` has checked. Without a finding, the check passed. */
export interface CheckResult {
  /** What should be so. */
  name: string;
  finding?: Finding;
  /** Set while a probe's answer may still come: how long a healthy controller takes. */
  waitFor?: number;
}

/** The check that shows that a cluster can be reached at all. */
export const TOKEN_CHECK = 'The API server accepts the token';

export const printedCheckSchema = z.object({
  name: z.string(),
  ok: z.boolean(),
  detail: z.string().optional(),
  fix: z.string().optional(),
  waitFor: z.number().optional(),
});

/** A result as `doctor` prints it, and as the deployed function returns it. One that is ok and has a `detail` is a note. */
export type PrintedCheck = z.infer<typeof printedCheckSchema>;

export function printCheck({ name, finding, waitFor }: CheckResult, wardenFlags: string[]): PrintedCheck {
  if (!finding) return { name, ok: true };
  const { summary, evidence, next } = finding;
  const detail = evidence.length > 0 ? msg`${summary} (${joinMessages(evidence, '; ')})` : summary;
  return {
    name,
    ok: severityOf(finding) === 'info',
    detail: print(detail, wardenFlags),
    fix: print(next, wardenFlags),
    waitFor,
  };
}
