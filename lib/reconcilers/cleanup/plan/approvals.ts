import type { Approval } from '../../../store/approvals.js';
import { isSubset } from '../../../util/collections.js';
import { DAY } from '../../../util/time.js';
import type { Case } from '../model.js';
import { claimKeysOf, resourceIdsOf } from '../model.js';
import type { Hold } from './guards/index.js';

const APPROVAL_LASTS = DAY;

export const approve = (
  subject: Case,
  holds: Hold[],
  given: Pick<Approval, 'by' | 'at' | 'incarnation'>,
): Approval => ({
  ...given,
  stack: subject.id,
  resources: resourceIdsOf(subject.stack),
  guards: holds.map(({ guard }) => guard),
  claims: claimKeysOf(subject),
});

/** Why an approval no longer stands, or nothing if it does. */
export function whyLapsed(
  approval: Approval,
  subject: Case,
  holds: Hold[],
  incarnation: string,
  now: number,
): string | undefined {
  if (now - approval.at >= APPROVAL_LASTS) return 'it is older than a day';
  if (approval.incarnation !== incarnation) return 'the cluster was deleted or re-created';
  if (!isSubset(resourceIdsOf(subject.stack), approval.resources)) return 'the stack has a new resource';
  if (!isSubset(claimKeysOf(subject), approval.claims)) return 'there is a new claim';
  if (!holds.every(({ guard, overridable }) => overridable && approval.guards.includes(guard)))
    return 'a new guard holds the stack';
  return undefined;
}
