import type { Incarnation } from '../../../config/incarnation.js';
import type { CleanupConfig, Mode } from '../../../config/model.js';
import type { Approval } from '../../../store/approvals.js';
import { modeAllows } from '../../../store/gate.js';
import { formatDuration } from '../../../util/time.js';
import type { Candidate } from '../model.js';
import { hasOwnership, isOrphan, loadBalancersOf, terminatingOwnersOf } from '../model.js';
import type { Deletion, OrphanTimer } from '../state.js';
import { isUntouched } from '../state.js';
import { whyLapsed } from './approvals.js';
import type { DetailName, GuardEvidence } from './evidence.js';
import type { GuardInput, Hold } from './guards/guard.js';
import type { GuardResults } from './guards/index.js';
import { checkGuards } from './guards/index.js';
import { isSlowDeletion, noticeEndsAt } from './notice.js';
import { judgeForSweep } from './sweep.js';
import { RECENT } from './traffic.js';

/** All that the decision about one candidate depends on. */
export interface DecisionInput extends Omit<GuardInput, 'isBackupSettled'> {
  evidence: GuardEvidence;
  incarnation: Incarnation;
  orphanTimer?: OrphanTimer;
  deletion?: Deletion;
  noticeAt?: number;
  approval?: Approval;
  /** What the operator of the sweep that is running was shown of this candidate. */
  consent?: Approval;
  /** Whether the cluster still has stacks that belong to an owner. */
  otherStacksRemain: boolean;
  /** There is a pause, or another cluster in the VPC uses the same cluster tag. Cleanup only observes, whatever the mode. */
  observeOnly: boolean;
}

export interface Decision {
  /** `go` deletes the stack, or releases a leaving member. `observe` means "would go, but may not in this mode". */
  step: 'go' | 'observe' | 'wait' | 'hold';
  /** The rule or the approver for `go` and `observe`; what is awaited for `wait`. */
  why: string;
  /** The guards that did not pass. With `go`, an approval or a sweep overrides them all. */
  holds: Hold[];
  unchecked: GuardResults['unchecked'];
  /** Set when it waits only for these details to be read. */
  needs?: DetailName[];
  /** A person allows it, so it may go in observe mode. */
  approved: boolean;
  /** The reason that this person gave. */
  reason?: string;
  /** That person is the operator of a sweep, whose consent no later run may rely on. */
  bySweep?: true;
  /** Set while a sweep waits for recent traffic to be past: when it will be. */
  freeAt?: number;
  /** The earliest time at which the warden deletes it by rule. Not set if that takes a person. */
  dueAt?: number;
  /** With `dueAt`: when notice was first given. */
  noticeAt?: number;
  /** Why the approval on file no longer stands. */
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
 * Once a deletion has deleted something and has no load balancer left, there is no traffic to protect, and stopping
 * would only leak the rest. It then needs no wait, notice or approval, and only the guards that nobody can override hold it.
 */
const isPastPointOfNoReturn = ({ deletion, candidate }: DecisionInput): boolean =>
  deletion !== undefined && !isUntouched(deletion, candidate) && loadBalancersOf(candidate.stack).length === 0;

/** Who lets the candidate go, or what keeps it. The mode and the order of stacks come after this. */
function authorize(input: DecisionInput): Decision {
  const { candidate, evidence, config, deletion, approval, consent, now } = input;
  const finishing = isPastPointOfNoReturn(input) ? deletion : undefined;
  // An approval may have overridden the check of the backup, and nobody else may inherit that.
  const isBackupSettled = finishing !== undefined || (deletion !== undefined && !deletion.approved);
  const { holds: allHolds, unchecked } = checkGuards({ ...input, isBackupSettled }, evidence);
  const holds = allHolds.filter(({ overridable }) => !(finishing && overridable));
  const standing = { candidate, evidence, holds };
  const approvalLapsed = approval && whyLapsed(approval, standing, input);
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
    const verdict = judgeForSweep(holds, evidence, config, now);
    const consentLapsed = whyLapsed(consent, standing, input);
    if (verdict.freeAt !== undefined && !consentLapsed)
      return decision('wait', `its last traffic to be ${formatDuration(RECENT)} old`, {
        holds: verdict.holds,
        freeAt: verdict.freeAt,
      });
    if (verdict.holds.length > 0) return decision('hold', 'guards hold it', { holds: verdict.holds });
    if (!consentLapsed) return decision('go', `sweep by ${consent.by}`, { approved: true, bySweep: true });
  }
  if (holds.length > 0) return decision('hold', 'guards hold it');
  if (finishing) return decision('go', finishing.decidedBy);
  const wait = whyWait(input);
  return wait ? decision('wait', wait) : decision('go', describeRuleFor(input));
}

/** Not set for a deletion that the controller has only just begun, which it will most likely finish. */
function dueAtOf(input: DecisionInput, { step, approved, freeAt }: Decision): number | undefined {
  const { candidate, config, deletion, observeOnly, now, noticeAt = now } = input;
  // Removing a finalizer deletes nothing in AWS, and a deletion that the rule began has had its notice.
  const deletesInAws = candidate.type === 'stack' && candidate.stack.resources.length > 0;
  const needsNotice = deletesInAws && !deletion?.byRule && !isPastPointOfNoReturn(input);
  const isByRule = step !== 'hold' && !approved && freeAt === undefined && config.mode === 'enforce' && !observeOnly;
  const isInQuestion = step === 'go' || isSlowDeletion(candidate, now);
  return isByRule && isInQuestion && needsNotice
    ? Math.max(waitEndsAt(input), noticeEndsAt(candidate, config, noticeAt))
    : undefined;
}

/** Whether the mode lets a run act on a decision to go. */
export const mayApply = (
  { approved }: Pick<Decision, 'approved'>,
  mode: Mode,
  { observeOnly }: { observeOnly: boolean },
): boolean => modeAllows({ mode, approved }) && !observeOnly;

/** The one place that decides whether a stack is deleted, or a member released. It never says `go` while a guard is unchecked. */
export function decide(input: DecisionInput): Decision {
  const { candidate, config, otherStacksRemain, observeOnly, now } = input;
  const authorized = authorize(input);
  const decision = { ...authorized, dueAt: dueAtOf(input, authorized), noticeAt: input.noticeAt ?? now };
  if (decision.step !== 'go') return decision;
  if (candidate.stack.lifetime === 'cluster' && otherStacksRemain)
    return { ...decision, step: 'wait', why: "it goes after the cluster's other stacks" };
  const allowed = mayApply(decision, config.mode, { observeOnly });
  // A stack that is only observed is not worth the many calls of a backup.
  const needs = decision.unchecked.flatMap((guard) => guard.needs).filter((need) => allowed || need !== 'backup');
  if (needs.length > 0) return { ...decision, step: 'wait', why: 'not every guard has been checked', needs };
  if (decision.dueAt !== undefined && now < decision.dueAt)
    return { ...decision, step: 'wait', why: 'its deletion has only just been announced' };
  return allowed ? decision : { ...decision, step: 'observe' };
}
