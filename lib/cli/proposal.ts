import type { ObjectRef } from '../kube/model.js';
import { labelOf } from '../kube/model.js';
import { describeHolds } from '../reconcilers/cleanup/findings/candidates.js';
import { describeDependents } from '../reconcilers/cleanup/findings/plan.js';
import type { ClusterFacts } from '../reconcilers/cleanup/model.js';
import { resourceIdsOf, terminatingOwnersOf } from '../reconcilers/cleanup/model.js';
import { approvalOf } from '../reconcilers/cleanup/plan/approvals.js';
import type { Evaluation, PlanInput } from '../reconcilers/cleanup/plan/model.js';
import type { Approval } from '../store/approvals.js';
import { putApproval } from '../store/approvals.js';
import { listSome } from '../util/text.js';
import type { DeployedWarden } from './sign-in.js';
import type { Line } from './terminal.js';
import { CliError } from './terminal.js';

// What `approve` and `sweep` show before they ask, and what they record after a yes.

export const releaseLine = (object: ObjectRef): Line => [
  '  ',
  ['red', '- remove the finalizer of'],
  ` ${labelOf(object)}`,
];

export function proposalLines({ candidate, decision }: Evaluation, input: PlanInput): Line[] {
  const deleted =
    candidate.type === 'stack' ? [...resourceIdsOf(candidate.stack), ...describeDependents(candidate, input)] : [];
  return [
    [['bold', candidate.id]],
    ...deleted.map((id): Line => ['  ', ['red', '- delete'], `  ${id}`]),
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

export async function recordApprovals(
  { platform, arn: by }: DeployedWarden,
  { config, incarnation }: ClusterFacts,
  evaluations: Evaluation[],
): Promise<Approval[]> {
  const given = { by, at: platform.clock.now(), incarnation };
  const approvals = evaluations.map(({ candidate, decision }) => approvalOf(candidate, decision.holds, given));
  for (const approval of approvals) await platform.table.write(putApproval(config.arn, approval));
  return approvals;
}
