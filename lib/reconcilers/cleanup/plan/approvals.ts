import { isSubset } from 'es-toolkit';
import type { Incarnation } from '../../../config/incarnation.js';
import { isUnchangedSince } from '../../../config/incarnation.js';
import type { CleanupConfig } from '../../../config/model.js';
import type { TargetGroupBinding } from '../../../kube/model.js';
import type { Approval } from '../../../store/approvals.js';
import { DAY } from '../../../util/time.js';
import type { Candidate } from '../model.js';
import { claimKeysOf, isSignOfUse, pointerKeyOf, resourceIdsOf } from '../model.js';
import { targetGroupNamedBy } from '../ownership/bindings.js';
import type { GuardEvidence } from './evidence.js';
import type { Hold } from './guards/guard.js';
import { dnsPointer, unaskedNeighbour } from './guards/outside-use.js';
import { controllerRefuses } from './guards/refusal.js';
import { peakRateSince } from './traffic.js';

const APPROVAL_TTL = DAY;

export const hasExpired = ({ at }: Pick<Approval, 'at'>, now: number): boolean => now - at >= APPROVAL_TTL;

/** A candidate with its current evidence and holds. */
interface CandidateStatus {
  candidate: Candidate;
  evidence: GuardEvidence;
  holds: Hold[];
}

/**
 * Returns keys for the DNS pointers and unreadable clusters that hold the stack. An approval stores each key, because
 * storing only the guard's name would also cover a pointer or cluster that appears later.
 */
function outsideUsersOf({ evidence: { details }, holds }: CandidateStatus): string[] {
  const isHolding = ({ name }: { name: string }): boolean => holds.some(({ guard }) => guard === name);
  const pointers = [dnsPointer, controllerRefuses].some(isHolding) ? (details.dnsPointers?.found ?? []) : [];
  const unasked = isHolding(unaskedNeighbour) ? (details.neighbours?.unasked ?? []) : [];
  return [
    ...pointers.filter(isSignOfUse).map(pointerKeyOf),
    ...unasked.map(({ neighbour }) => (neighbour ? `cluster ${neighbour}` : 'cluster-list')),
  ];
}

/** What an approval covers. */
export type ApprovalTerms = Omit<Approval, 'candidate' | 'names' | 'by' | 'at' | 'reason'>;

/** Returns the terms for approving a candidate now: its resources, claims and traffic, and the guards to override. */
export function approvalOf(
  { candidate, evidence, decision: { holds } }: Omit<CandidateStatus, 'holds'> & { decision: { holds: Hold[] } },
  incarnation: Incarnation,
  now: number,
): ApprovalTerms {
  return {
    incarnation,
    resources: resourceIdsOf(candidate.stack),
    guards: holds.map(({ guard }) => guard),
    claims: claimKeysOf(candidate),
    traffic: peakRateSince(candidate, evidence, now, now),
    outsideUsers: outsideUsersOf({ candidate, evidence, holds }),
  };
}

/** An approval to release a terminating binding, and to leave its targets registered. */
export const bindingApprovalOf = (binding: TargetGroupBinding, incarnation: Incarnation): ApprovalTerms => ({
  incarnation,
  resources: [targetGroupNamedBy(binding)],
  guards: [],
  claims: [`terminating ${binding.uid}`],
  outsideUsers: [],
});

/** True when an approval is for exactly this binding and target group, and has not lapsed. */
export function coversBinding(
  approval: Approval,
  binding: TargetGroupBinding,
  incarnation: Incarnation,
  now: number,
): boolean {
  const { resources, claims } = bindingApprovalOf(binding, incarnation);
  const isCurrent = !hasExpired(approval, now) && isUnchangedSince(approval.incarnation, incarnation);
  return isCurrent && isSubset(approval.resources, resources) && isSubset(approval.claims, claims);
}

/** Returns why an approval has lapsed, or undefined if it is still valid. */
export function whyLapsed(
  approval: Approval,
  status: CandidateStatus,
  { incarnation, config, now }: { incarnation: Incarnation; config: CleanupConfig; now: number },
): string | undefined {
  const { candidate, evidence, holds } = status;
  if (hasExpired(approval, now)) return 'it is older than a day';
  if (!isUnchangedSince(approval.incarnation, incarnation)) return 'the cluster was deleted or re-created';
  if (!isSubset(approval.resources, resourceIdsOf(candidate.stack))) return 'the stack has a new resource';
  if (!isSubset(approval.claims, claimKeysOf(candidate))) return 'there is a new claim';
  if (!holds.every(({ guard, overridable }) => overridable && approval.guards.includes(guard)))
    return 'a new guard holds the stack';
  if (!isSubset(approval.outsideUsers, outsideUsersOf(status)))
    return 'a new DNS pointer or unreadable cluster may use the stack';
  const seen = approval.traffic ?? peakRateSince(candidate, evidence, approval.at, approval.at);
  const hourly = peakRateSince(candidate, evidence, approval.at, now);
  if (hourly > config.busyAbove && hourly >= 2 * seen) return `traffic rose from ${seen} to ${hourly} an hour`;
  return undefined;
}
