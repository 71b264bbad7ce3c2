import * as z from 'zod';
import type { Finding } from '../../findings/catalogue/index.js';
import { severityOf } from '../../findings/model.js';
import { joinMessages, msg, print } from '../../util/message.js';

/** The result of one `doctor` check. Without a finding, the check passed. */
export interface CheckResult {
  /** The expected state, as a sentence. */
  name: string;
  finding?: Finding;
  /** How long a healthy controller may take to answer. Set while a probe is still unanswered. */
  waitFor?: number;
}

/** Name of the check that proves that the cluster is reachable. */
export const TOKEN_CHECK = 'The API server accepts the token';

export const printedCheckSchema = z.object({
  name: z.string(),
  ok: z.boolean(),
  detail: z.string().optional(),
  fix: z.string().optional(),
  waitFor: z.number().optional(),
});

/**
 * A result as `doctor` prints it and as the deployed function returns it. A result with both `ok` and `detail` is a
 * note.
 */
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
