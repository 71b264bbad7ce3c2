import type { Incarnation } from '../../../config/incarnation.js';
import type { CleanupConfig, Mode } from '../../../config/model.js';
import type { Approval } from '../../../store/approvals.js';
import { modeAllows } from '../../../store/gate.js';
import { formatDuration } from '../../../util/time.js';
import type { Candidate, ClusterFacts } from '../model.js';
import { hasOwnership, isOrphan, loadBalancersOf, terminatingOwnersOf } from '../model.js';
import type { Deletion, OrphanTimer } from '../state.js';
import { isUntouched } from '../state.js';
import { whyLapsed } from './approvals.js';
import type { DetailName, GuardEvidence } from './evidence.js';
import type { GuardInput, Hold } from './guards/guard.js';
import type { GuardResults } from './guards/index.js';
import { checkGuards } from './guards/index.js';
import { hasHadNotice, isPastRoutineDeletion, noticeEndsAt } from './notice.js';
import { judgeForSweep } from './sweep.js';
import { RECENT } from './traffic.js';

/** Everything that the decision about one candidate depends on. */
export interface DecisionInput extends Omit<GuardInput, 'isBackupSettled'> {
  evidence: GuardEvidence;
  incarnation: Incarnation;
  orphanTimer?: OrphanTimer;
  deletion?: Deletion;
  noticeAt?: number;
  publishedNotices?: ClusterFacts['publishedNotices'];
  approval?: Approval;
  /** Set during a sweep: the candidate as the operator saw it when confirming. */
  consent?: Approval;
  /** Whether the cluster still has stacks that belong to an owner. */
  otherStacksRemain: boolean;
  /** True during a pause, or when another cluster in the VPC uses the same cluster tag. Overrides the mode. */
  observeOnly: boolean;
}

export interface Decision {
  /**
   * `go` deletes the stack, or releases a leaving member. `observe` means that only the mode or `observeOnly` prevents
   * `go`.
   */
  step: 'go' | 'observe' | 'wait' | 'hold';
  /** The rule or the approver for `go` and `observe`; what is awaited for `wait`. */
  why: string;
  /** The guards that did not pass. With `go`, an approval or a sweep overrides them all. */
  holds: Hold[];
  unchecked: GuardResults['unchecked'];
  /** Set when the decision waits only for these details to be read. */
  needs?: DetailName[];
  /** True when a person allowed the step, so that it may be taken even in observe mode. */
  approved: boolean;
  /** The reason that the approver gave. */
  reason?: string;
  /** Set when the approver is the operator of a sweep. No later run may rely on that consent. */
  bySweep?: true;
  /** Set while a sweep waits for 15 minutes without traffic: when that wait ends. */
  trafficHoldEndsAt?: number;
  /** The earliest time at which the warden deletes the stack by rule. Not set if the deletion needs a person. */
  dueAt?: number;
  /** When notice was first given. Meaningful only with `dueAt`. */
  noticeAt?: number;
  /** Why the stored approval has lapsed. */
  approvalLapsed?: string;
}

/** How much of `stuckAfter` the controller has left to finish a deletion itself. Zero when no object waits. */
export function controllerTimeLeft(candidate: Candidate, config: CleanupConfig, now: number): number {
  const requestedAt = Math.max(...terminatingOwnersOf(candidate).map(({ terminatingSince = now }) => terminatingSince));
  return Math.max(0, requestedAt + config.stuckAfter - now);
}

function waitEndsAt({ candidate, orphanTimer, config, now }: DecisionInput): number {
  const requests = terminatingOwnersOf(candidate).map(({ terminatingSince = now }) => terminatingSince);
  return requests.length > 0
    ? Math.max(...requests) + config.stuckAfter
    : (orphanTimer?.since ?? now) + config.orphanGrace;
}

function whyWait(input: DecisionInput): string | undefined {
  const { candidate, orphanTimer, config, now } = input;
  if (terminatingOwnersOf(candidate).length > 0) {
    const left = controllerTimeLeft(candidate, config, now);
    return left > 0 ? `the controller has ${formatDuration(left)} more to finish the deletion (stuckAfter)` : undefined;
  }
  const left = waitEndsAt(input) - now;
  if (left > 0) return `it must stay ownerless for ${formatDuration(left)} more (orphanGrace)`;
  return (orphanTimer?.runs ?? 0) < 2 ? 'a second run must see it ownerless' : undefined;
}

function describeRuleFor({ candidate, config }: DecisionInput): string {
  if (!isOrphan(candidate)) return `the rule: terminating for over ${formatDuration(config.stuckAfter)}`;
  const state = hasOwnership(candidate, 'cluster-gone') ? 'cluster deleted' : 'ownerless';
  return `the rule: ${state} for over ${formatDuration(config.orphanGrace)}`;
}

/**
 * True once a deletion has deleted something and no load balancer is left. There is then no traffic to protect, and
 * stopping would only leak the rest. Such a deletion needs no wait, notice or approval, and only guards that cannot be
 * overridden hold it.
 */
const isPastPointOfNoReturn = ({ deletion, candidate }: DecisionInput): boolean =>
  deletion !== undefined && !isUntouched(deletion, candidate) && loadBalancersOf(candidate.stack).length === 0;

/**
 * Decides who allows the candidate's deletion, or what holds it. `decide` then applies the mode and the stack order.
 */
function authorize(input: DecisionInput): Decision {
  const { candidate, evidence, deletion, approval, consent } = input;
  const finishing = isPastPointOfNoReturn(input) ? deletion : undefined;
  // An approval may have overridden the backup guard. That override must not carry over once the approval ends.
  const isBackupSettled = finishing !== undefined || (deletion !== undefined && !deletion.approved);
  const { holds: allHolds, unchecked } = checkGuards({ ...input, isBackupSettled }, evidence);
  const holds = allHolds.filter(({ overridable }) => !(finishing && overridable));
  const status = { candidate, evidence, holds };
  const approvalLapsed = approval && whyLapsed(approval, status, input);
  const decision = (step: Decision['step'], why: string, more?: Partial<Decision>): Decision => ({
    step,
    why,
    holds,
    unchecked,
    approved: false,
    approvalLapsed,
    ...more,
  });

  if (approval && !approvalLapsed)
    return decision('go', `approval of ${approval.by}`, { approved: true, reason: approval.reason });
  if (finishing?.approved && holds.length === 0)
    return decision('go', finishing.decidedBy, { approved: true, reason: finishing.reason });
  if (consent) {
    const verdict = judgeForSweep(holds, input);
    const consentLapsed = whyLapsed(consent, status, input);
    if (verdict.trafficHoldEndsAt !== undefined && !consentLapsed)
      return decision('wait', `${formatDuration(RECENT)} without traffic`, {
        holds: verdict.holds,
        trafficHoldEndsAt: verdict.trafficHoldEndsAt,
      });
    if (verdict.holds.length > 0) return decision('hold', 'guards hold it', { holds: verdict.holds });
    if (!consentLapsed) return decision('go', `sweep by ${consent.by}`, { approved: true, bySweep: true });
  }
  if (holds.length > 0) return decision('hold', 'guards hold it');
  if (finishing) return decision('go', finishing.decidedBy);
  const wait = whyWait(input);
  return wait ? decision('wait', wait) : decision('go', describeRuleFor(input));
}

/**
 * Returns the earliest time for a deletion by rule that needs notice. Undefined while the controller has only just
 * begun the deletion, since it will most likely finish.
 */
function dueAtOf(input: DecisionInput, { step, approved, trafficHoldEndsAt }: Decision): number | undefined {
  const { candidate, config, deletion, observeOnly, now, noticeAt = now } = input;
  // Removing a finalizer deletes nothing in AWS, and a deletion that the rule began has had its notice.
  const deletesInAws = candidate.type === 'stack' && candidate.stack.resources.length > 0;
  const needsNotice = deletesInAws && !deletion?.byRule && !isPastPointOfNoReturn(input);
  const isByRule =
    step !== 'hold' && !approved && trafficHoldEndsAt === undefined && config.mode === 'enforce' && !observeOnly;
  const isWorthAnnouncing = step === 'go' || isPastRoutineDeletion(candidate, now);
  return isByRule && isWorthAnnouncing && needsNotice
    ? Math.max(waitEndsAt(input), noticeEndsAt(candidate, config, noticeAt))
    : undefined;
}

/** True when a run may act on a `go` decision, given the mode and `observeOnly`. */
export const mayApply = (
  { approved }: Pick<Decision, 'approved'>,
  mode: Mode,
  { observeOnly }: { observeOnly: boolean },
): boolean => modeAllows({ mode, approved }) && !observeOnly;

/**
 * The only place that decides whether a stack is deleted or a member is released. Never returns `go` while a guard is
 * unchecked.
 */
export function decide(input: DecisionInput): Decision {
  const { candidate, config, otherStacksRemain, observeOnly, now } = input;
  const authorized = authorize(input);
  const decision = { ...authorized, dueAt: dueAtOf(input, authorized), noticeAt: input.noticeAt ?? now };
  if (decision.step !== 'go') return decision;
  if (candidate.stack.lifetime === 'cluster' && otherStacksRemain)
    return { ...decision, step: 'wait', why: "the cluster's other stacks must be deleted first" };
  const allowed = mayApply(decision, config.mode, { observeOnly });
  // A backup costs many API calls, so skip it for a stack that is only observed.
  const needs = decision.unchecked.flatMap((guard) => guard.needs).filter((need) => allowed || need !== 'backup');
  if (needs.length > 0) return { ...decision, step: 'wait', why: 'not every guard has been checked', needs };
  if (decision.dueAt !== undefined && now < decision.dueAt)
    return { ...decision, step: 'wait', why: 'its deletion has only just been announced' };
  if (decision.dueAt !== undefined && !hasHadNotice(input, decision.dueAt))
    return { ...decision, step: 'wait', why: 'the notice of its deletion must reach subscribers first' };
  if (allowed && input.evidence.details.dnsPointers?.isFromCopy)
    return { ...decision, step: 'wait', why: 'DNS must be read again before the deletion', needs: ['dnsPointers'] };
  return allowed ? decision : { ...decision, step: 'observe' };
}
