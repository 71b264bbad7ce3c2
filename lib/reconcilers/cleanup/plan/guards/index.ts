import { unique } from '../../../../util/collections.js';
import type { Candidate, LeavingMember, StackCandidate } from '../../model.js';
import type { DetailName, Evidence, StackDetails } from '../../observe/stack-details.js';
import { COSTLY_DETAILS } from '../../observe/stack-details.js';
import { incompleteBackup } from './backup.js';
import type { Guard, GuardInput, Hold } from './guard.js';
import { memberRemains } from './member.js';
import {
  dnsPointer,
  endpointService,
  foreignListener,
  handWrittenBinding,
  unaskedNeighbour,
  unreadableDns,
} from './outside-use.js';
import { breaker, stillClaimed, superseded } from './ownership.js';
import { cloudFormation, deletionProtection, keepTag, protectionAnnotation } from './protection.js';
import { foreignTargetGroup, forwarding, healthyTargets } from './targets.js';
import { busy, longLivedFlows, unreadableTraffic } from './traffic.js';

export const STACK_GUARDS: Guard<StackCandidate>[] = [
  deletionProtection,
  protectionAnnotation,
  keepTag,
  cloudFormation,
  handWrittenBinding,
  foreignListener,
  endpointService,
  busy,
  longLivedFlows,
  unreadableTraffic,
  healthyTargets,
  forwarding,
  foreignTargetGroup,
  dnsPointer,
  unreadableDns,
  unaskedNeighbour,
  incompleteBackup,
  breaker,
  superseded,
  stillClaimed,
];

/** Releasing a member deletes nothing, so the guards on the shared stack do not apply. */
export const MEMBER_GUARDS: Guard<LeavingMember>[] = [protectionAnnotation, memberRemains];

export const guardsFor = ({ type }: Candidate): Guard<Candidate>[] =>
  type === 'member' ? MEMBER_GUARDS : STACK_GUARDS;

/** What is read for every candidate. */
export const detailsNeededFor = (candidate: Candidate): DetailName[] =>
  unique(guardsFor(candidate).flatMap(({ needs }) => needs)).filter((need) => !COSTLY_DETAILS.includes(need));

/**
 * Runs the candidate's guards. One whose evidence was denied holds it too, and no approval overrides that.
 * One that needs a costly detail does not run until the planner has read that.
 */
export function checkGuards(input: GuardInput, { details, denied }: Evidence): Hold[] {
  return guardsFor(input.candidate).flatMap(({ name, overridable, needs, check }): Hold[] => {
    const missing = needs.filter((need) => details[need] === undefined);
    if (missing.some((need) => COSTLY_DETAILS.includes(need) && denied[need] === undefined)) return [];
    if (missing.length > 0) {
      const reasons = missing.map((need) => `it cannot be checked: ${denied[need] ?? `${need} were not read`}`);
      return [{ guard: name, overridable: false, denied: true, reasons }];
    }
    const reasons = check(input, details as StackDetails);
    return reasons.length > 0 ? [{ guard: name, overridable, reasons }] : [];
  });
}
