import type { Binding, ObjectRef } from '../kube/model.js';
import { labelOf } from '../kube/model.js';
import { describeHolds } from '../reconcilers/cleanup/findings/candidates.js';
import { describeDependents } from '../reconcilers/cleanup/findings/plan.js';
import type { ClusterFacts } from '../reconcilers/cleanup/model.js';
import { resourceIdsOf, terminatingOwnersOf } from '../reconcilers/cleanup/model.js';
import { bindingIdOf, targetGroupNamedBy } from '../reconcilers/cleanup/ownership/bindings.js';
import { approvalOf } from '../reconcilers/cleanup/plan/approvals.js';
import type { Evaluation, PlanInput } from '../reconcilers/cleanup/plan/model.js';
import type { Approval } from '../store/approvals.js';
import { listSome } from '../util/text.js';
import type { DeployedWarden } from './sign-in.js';
import type { StackSummary } from './stack-summary.js';
import { summarize, summaryLines } from './stack-summary.js';
import type { Line } from './terminal.js';
import { CliError } from './terminal.js';

// What `approve` and `sweep` show before they ask, and what a yes stands for.

export const releaseLine = (object: ObjectRef): Line => [
  '  ',
  ['red', '- remove the finalizer of'],
  ` ${labelOf(object)}`,
];

export const heldBindingLines = (binding: Binding): Line[] => [
  [['bold', bindingIdOf(binding)]],
  releaseLine(binding),
  ['  ', ['yellow', '! leaves'], `  Its targets stay registered in ${targetGroupNamedBy(binding)}.`],
];

export const deleteLine = (what: string): Line => ['  ', ['red', '- delete'], `  ${what}`];

export function proposalLines({ candidate, evidence, decision }: Evaluation, input: PlanInput, now: number): Line[] {
  const deleted =
    candidate.type === 'stack' ? [...resourceIdsOf(candidate.stack), ...describeDependents(candidate, input)] : [];
  return [
    [['bold', candidate.id]],
    // A leaving member's stack stays, so there is nothing to weigh about it.
    ...(candidate.type === 'stack' ? summaryLines(summarize(candidate, evidence, now), now) : []),
    ...deleted.map(deleteLine),
    ...terminatingOwnersOf(candidate).map(releaseLine),
    ...describeHolds(decision.holds).map((hold): Line => ['  ', ['yellow', '! overrides'], `  ${hold}`]),
  ];
}

/** The reasons for holding a candidate that no approval overrides. */
export const firmHoldsOn = ({ decision }: Evaluation): string[] =>
  describeHolds(decision.holds.filter(({ overridable }) => !overridable));

export function requireOwnClusterTag({ sharesTagWith }: ClusterFacts): void {
  if (sharesTagWith.length > 0)
    throw new CliError(
      `Cluster ${listSome(sharesTagWith)} shares this VPC and cluster tag, so nothing can be deleted; give each its own tag.`,
    );
}

/** The summaries of the stacks among these candidates, for a command's JSON. */
export const summariesOf = (evaluations: Evaluation[], now: number): (StackSummary & { stack: string })[] =>
  evaluations
    .filter(({ candidate }) => candidate.type === 'stack')
    .map(({ candidate, evidence }) => ({ stack: candidate.id, ...summarize(candidate, evidence, now) }));

/** The caller's yes to these candidates, as they were shown. */
export function approvalsOf(
  { platform, arn: by }: DeployedWarden,
  { incarnation }: ClusterFacts,
  evaluations: Evaluation[],
): Approval[] {
  return evaluations.map((evaluation) => approvalOf(evaluation, { by, at: platform.clock.now(), incarnation }));
}
