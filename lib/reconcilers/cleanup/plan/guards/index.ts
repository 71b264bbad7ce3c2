import { compact, uniq } from 'es-toolkit';
import type { Candidate, LeavingMember, StackCandidate } from '../../model.js';
import type { DetailName, GuardEvidence, StackDetails } from '../evidence.js';
import { incompleteBackup } from './backup.js';
import type { Guard, GuardInput, Hold } from './guard.js';
import { memberRemains } from './member.js';
import {
  autoScalingGroup,
  dnsElsewhere,
  dnsPointer,
  endpointService,
  foreignListener,
  handWrittenBinding,
  unaskedNeighbour,
  unreadableAutoScaling,
  unreadableDns,
} from './outside-use.js';
import { breaker, stillClaimed, superseded } from './ownership.js';
import { cloudFormation, deletionProtection, keepTag, protectionAnnotation } from './protection.js';
import { controllerRefuses } from './refusal.js';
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
  autoScalingGroup,
  unreadableAutoScaling,
  busy,
  longLivedFlows,
  unreadableTraffic,
  healthyTargets,
  forwarding,
  foreignTargetGroup,
  dnsPointer,
  unreadableDns,
  dnsElsewhere,
  controllerRefuses,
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

/** Every detail that the candidate's guards read. */
export const detailsNeededFor = (candidate: Candidate): DetailName[] =>
  uniq(guardsFor(candidate).flatMap(({ needs }) => needs));

export interface GuardResults {
  holds: Hold[];
  /** The guards that could not run yet, each with the details that it still needs. */
  unchecked: { guard: string; needs: DetailName[] }[];
}

/**
 * Runs the candidate's guards. A guard whose read got permission denied holds the candidate, and no approval overrides
 * that hold.
 */
export function checkGuards(input: GuardInput, { details, unread }: GuardEvidence): GuardResults {
  const results: GuardResults = { holds: [], unchecked: [] };
  for (const { name: guard, overridable, needs, appliesTo, check } of guardsFor(input.candidate)) {
    if (appliesTo && !appliesTo(input)) continue;
    const missing = needs.filter((need) => details[need] === undefined);
    const denials = compact(missing.map((need) => unread[need])).map(({ why }) => `it cannot be checked: ${why}`);
    if (denials.length > 0) results.holds.push({ guard, overridable: false, denied: true, reasons: denials });
    else if (missing.length > 0) results.unchecked.push({ guard, needs: missing });
    else {
      const reasons = check(input, details as StackDetails);
      if (reasons.length > 0) results.holds.push({ guard, overridable, reasons });
    }
  }
  return results;
}
