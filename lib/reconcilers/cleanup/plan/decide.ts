import type { CleanupConfig } from '../../../config/model.js';
import type { Approval } from '../../../store/approvals.js';
import { modeAllows } from '../../../store/gate.js';
import { formatDuration } from '../../../util/time.js';
import type { Candidate } from '../model.js';
import { hasOwnership, isOrphan, loadBalancersOf, terminatingOwnersOf } from '../model.js';
import type { Evidence } from '../observe/stack-details.js';
import type { Deletion, OrphanTimer } from '../state.js';
import { whyLapsed } from './approvals.js';
import type { GuardInput, Hold } from './guards/guard.js';
import { checkGuards } from './guards/index.js';

/** All that the decision about one candidate depends on. */
export interface DecisionInput extends GuardInput {
  evidence: Evidence;
  incarnation: string;
  orphanTimer?: OrphanTimer;
  deletion?: Deletion;
  approval?: Approval;
  /** Whether the cluster still has stacks that belong to an owner. */
  otherStacksRemain: boolean;
  /** Another cluster in the VPC uses the same cluster tag, so cleanup only observes, whatever the mode. */
  tagShared: boolean;
}

export interface Decision {
  /** `go` deletes the stack, or releases a leaving member. `observe` means "would go, but may not in this mode". */
  step: 'go' | 'observe' | 'wait' | 'hold';
  /** The rule or the approver for `go` and `observe`; what is awaited for `wait`. */
  why: string;
  /** The guards that did not pass. With `go`, an approval overrides them all. */
  holds: Hold[];
  approved: boolean;
  /** Why the approval on file no longer stands. */
  approvalLapsed?: string;
}

/** How much of `stuckAfter` the controller has left to finish a deletion itself. Zero when no object waits. */
export function controllerTimeLeft(candidate: Candidate, config: CleanupConfig, now: number): number {
  const requestedAt = Math.max(...terminatingOwnersOf(candidate).map(({ terminatingSince = now }) => terminatingSince));
  return Math.max(0, requestedAt + config.stuckAfter - now);
}

function whyWait({ candidate, orphanTimer, config, now }: DecisionInput): string | undefined {
  if (terminatingOwnersOf(candidate).length > 0) {
    const left = controllerTimeLeft(candidate, config, now);
    return left > 0 ? `the controller has ${formatDuration(left)} more to finish the deletion (stuckAfter)` : undefined;
  }
  const left = (orphanTimer?.since ?? now) + config.orphanGrace - now;
  if (left > 0) return `it must stay ownerless for ${formatDuration(left)} more (orphanGrace)`;
  return (orphanTimer?.runs ?? 0) < 2 ? 'a second run must see it ownerless' : undefined;
}

function describeRuleFor({ candidate, config }: DecisionInput): string {
  if (!isOrphan(candidate)) return `the rule: terminating for over ${formatDuration(config.stuckAfter)}`;
  const state = hasOwnership(candidate, 'cluster-gone') ? 'cluster deleted' : 'ownerless';
  return `the rule: ${state} for over ${formatDuration(config.orphanGrace)}`;
}

/** The one place that decides whether a stack is deleted, or a member released. */
export function decide(input: DecisionInput): Decision {
  const { candidate, evidence, config, deletion, approval, incarnation, tagShared, now } = input;
  // Once a journalled deletion has no load balancer left, there is no traffic to protect, and stopping would only leak
  // the rest. From then on it needs no wait or approval, and only the guards that nobody can override still hold it.
  const onlyLeftoversRemain = deletion !== undefined && loadBalancersOf(candidate.stack).length === 0;
  const holds = checkGuards(input, evidence).filter(({ overridable }) => !(onlyLeftoversRemain && overridable));
  const approvalLapsed = approval && whyLapsed(approval, { candidate, holds, incarnation, now });
  const approver = approval && !approvalLapsed ? `approval of ${approval.by}` : undefined;
  const approved = approver !== undefined || (onlyLeftoversRemain && deletion.approved);
  const decision = (step: Decision['step'], why: string): Decision => ({ step, why, holds, approved, approvalLapsed });

  if (holds.length > 0 && !approver) return decision('hold', 'guards hold it');
  const wait = approved || onlyLeftoversRemain ? undefined : whyWait(input);
  if (wait) return decision('wait', wait);
  if (candidate.stack.lifetime === 'cluster' && input.otherStacksRemain)
    return decision('wait', "it goes after the cluster's other stacks");
  const why = approver ?? (onlyLeftoversRemain ? deletion.decidedBy : describeRuleFor(input));
  return decision(modeAllows({ mode: config.mode, approved }) && !tagShared ? 'go' : 'observe', why);
}
