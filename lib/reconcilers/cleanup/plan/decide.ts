import type { Approval } from '../../../store/approvals.js';
import { modeAllows } from '../../../store/gate.js';
import { formatDuration } from '../../../util/time.js';
import { loadBalancersOf } from '../model.js';
import type { Deletion, Sighting } from '../state.js';
import { isOrphan } from '../state.js';
import { whyLapsed } from './approvals.js';
import type { Evidence, Hold } from './guards/index.js';
import { holdsOn } from './guards/index.js';

export interface Facts extends Evidence {
  incarnation: string;
  sighting?: Sighting;
  deletion?: Deletion;
  approval?: Approval;
  /** Whether other stacks of the cluster still exist. */
  othersRemain: boolean;
  /** Another cluster in the VPC uses the same cluster tag. */
  tagShared: boolean;
}

export interface Decision {
  /** `go` deletes the stack, or releases a leaving member. `observe` would, in enforce mode. */
  step: 'go' | 'observe' | 'wait' | 'hold';
  /** The rule or the approver for `go` and `observe`; what is awaited for `wait`. */
  why: string;
  holds: Hold[];
  approved: boolean;
  /** Why the approval on file no longer stands. */
  lapsed?: string;
  /** Why it is only observed, whatever the mode. */
  tagShared: boolean;
}

/** What is still to be waited for, if anything. */
export function waitFor({
  subject,
  sighting,
  config,
  now,
}: Pick<Facts, 'subject' | 'sighting' | 'config' | 'now'>): string | undefined {
  if (subject.terminating.length > 0) {
    const left = Math.max(...subject.terminating.map(({ deletedAt = now }) => deletedAt)) + config.stuckAfter - now;
    return left > 0 ? `the controller has ${formatDuration(left)} more to finish the deletion (stuckAfter)` : undefined;
  }
  const left = (sighting?.since ?? now) + config.orphanGrace - now;
  if (left > 0) return `it must stay ownerless for ${formatDuration(left)} more (orphanGrace)`;
  return (sighting?.runs ?? 0) < 2 ? 'a second run must see it ownerless' : undefined;
}

function ruleFor({ subject, config }: Facts): string {
  if (!isOrphan(subject)) return `the rule: terminating for over ${formatDuration(config.stuckAfter)}`;
  return `the rule: ${subject.situation === 'cluster-gone' ? 'cluster deleted' : 'ownerless'} for over ${formatDuration(config.orphanGrace)}`;
}

/** The one place that decides whether a stack goes. */
export function decide(facts: Facts): Decision {
  const { subject, config, deletion, approval, incarnation, tagShared, now } = facts;
  // Once the load balancer is gone there is no traffic left to protect, and stopping would only leak the rest.
  // A stack that had none is there as soon as its journal entry is written.
  const pastReturn = deletion !== undefined && loadBalancersOf(subject.stack).length === 0;
  const holds = holdsOn(facts).filter(({ overridable }) => !(pastReturn && overridable));
  const lapsed = approval && whyLapsed(approval, subject, holds, incarnation, now);
  const approver = approval && !lapsed ? `approval of ${approval.by}` : undefined;
  const approved = approver !== undefined || (pastReturn && deletion.approved);
  const decision = (step: Decision['step'], why: string): Decision => ({
    step,
    why,
    holds,
    approved,
    lapsed,
    tagShared,
  });

  if (holds.length > 0 && !approver) return decision('hold', 'guards hold it');
  const wait = approved || pastReturn ? undefined : waitFor(facts);
  if (wait) return decision('wait', wait);
  if (subject.stack.kind.lifetime === 'cluster' && facts.othersRemain)
    return decision('wait', "it goes after the cluster's other stacks");
  const why = approver ?? (pastReturn ? deletion.decidedBy : ruleFor(facts));
  return decision(modeAllows(config.mode, approved) && !tagShared ? 'go' : 'observe', why);
}
