import type { Approval } from '../../../store/approvals.js';
import { isSubset } from '../../../util/collections.js';
import { DAY } from '../../../util/time.js';
import type { Candidate } from '../model.js';
import { claimKeysOf, resourceIdsOf } from '../model.js';
import type { Hold } from './guards/guard.js';

const APPROVAL_LASTS = DAY;

/** An approval of a candidate as it stands: these resources and claims, past these guards. */
export const approvalOf = (
  candidate: Candidate,
  holds: Hold[],
  given: Pick<Approval, 'by' | 'at' | 'incarnation'>,
): Approval => ({
  ...given,
  stack: candidate.id,
  resources: resourceIdsOf(candidate.stack),
  guards: holds.map(({ guard }) => guard),
  claims: claimKeysOf(candidate),
});

/** Why an approval no longer stands, or undefined if it does. */
export function whyLapsed(
  approval: Approval,
  { candidate, holds, incarnation, now }: { candidate: Candidate; holds: Hold[]; incarnation: string; now: number },
): string | undefined {
  if (now - approval.at >= APPROVAL_LASTS) return 'it is older than a day';
  if (approval.incarnation !== incarnation) return 'the cluster was deleted or re-created';
  if (!isSubset(resourceIdsOf(candidate.stack), approval.resources)) return 'the stack has a new resource';
  if (!isSubset(claimKeysOf(candidate), approval.claims)) return 'there is a new claim';
  if (!holds.every(({ guard, overridable }) => overridable && approval.guards.includes(guard)))
    return 'a new guard holds the stack';
  return undefined;
}
