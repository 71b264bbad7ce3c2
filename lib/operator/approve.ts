import { uniq, uniqBy } from 'es-toolkit';
import { clusterKeyOf } from '../config/incarnation.js';
import type { ClusterConfig } from '../config/model.js';
import type { ClusterFacts } from '../reconcilers/cleanup/model.js';
import { clusterFlagsOf } from '../reconcilers/cleanup/report/candidates.js';
import type { Proposal } from '../reconcilers/cleanup/report/proposals.js';
import { approvalFor } from '../reconcilers/cleanup/report/proposals.js';
import type { StoredPlan } from '../reconcilers/cleanup/stored-plan.js';
import type { Job } from '../reconcilers/run/platform.js';
import type { Approval } from '../store/approvals.js';
import { deleteApproval, MAX_APPROVALS_AT_ONCE, putApproval, readApprovals } from '../store/approvals.js';
import { PauseWatch } from '../store/pauses.js';
import type { Message } from '../util/message.js';
import { msg, wardenCommand } from '../util/message.js';
import { listSome } from '../util/text.js';
import { requireGrantFor } from './approval-grant.js';
import type { WardenSession } from './caller.js';
import type { OperatorJob } from './clusters/incarnation.js';
import { whyNotCurrent } from './clusters/read-failure.js';
import { describeNextRun } from './clusters/select.js';
import { CommandError, UsageError } from './errors.js';
import type { Lookup, NameMatches } from './lookup.js';
import { lookUp, noSuchStack } from './lookup.js';
import { findNamed } from './names.js';

export function requireOwnClusterTag({ sharesTagWith }: Pick<ClusterFacts, 'sharesTagWith'>): void {
  if (sharesTagWith.length > 0)
    throw new CommandError(
      `Cluster ${listSome(sharesTagWith)} shares this VPC and cluster tag, so nothing can be deleted; give each its own tag.`,
    );
}

function requireCurrent(plan: StoredPlan, { id }: ClusterConfig, now: number): void {
  const why = whyNotCurrent(plan, now);
  if (why)
    throw new CommandError(
      msg`The stored plan is ${why} to approve from. Wait for the next cleanup run, or see why it fails: ${wardenCommand`status --cluster ${id}`}`,
    );
}

/** Returns the proposal that a name refers to. Throws if the name is ambiguous or has nothing to approve. */
function selectProposal(
  { proposals, undecided }: NameMatches,
  name: string,
  config: ClusterConfig,
  clusterFlags: string[],
): Proposal {
  const [first] = proposals;
  // A terminating binding may have the name of its Service, whose stack is live.
  const others = first && !first.explanation ? [] : undecided;
  const ids = [...proposals.map(({ id }) => id), ...others.map(({ stack }) => stack)];
  if (ids.length > 1) throw new UsageError(`"${name}" could mean ${listSome(ids)}; name one of these.`);
  if (first) return first;
  if (!others[0]) throw noSuchStack(name, config);
  const { stack, situation } = others[0];
  throw new CommandError(
    msg`${stack} is ${situation}, so it cannot be approved; for the reason, run: ${wardenCommand`explain ${stack} ${clusterFlags}`}`,
  );
}

function requireOverridable({ explanation }: Proposal): void {
  const hardHold = explanation?.guards.find(({ holds, liftable }) => holds && !liftable);
  if (hardHold)
    throw new CommandError(
      `No approval overrides what holds ${explanation?.stack} (${hardHold.guard}: ${hardHold.reasons[0]}); remove that first.`,
    );
}

function requireOneTransaction(names: string[]): void {
  if (names.length > MAX_APPROVALS_AT_ONCE)
    throw new UsageError(
      `At most ${MAX_APPROVALS_AT_ONCE} approvals can change together, and this names ${names.length}; split the list.`,
    );
}

/**
 * Deletes the named approvals and returns their candidates' ids. Needs only the table, so an unreachable cluster is
 * fine.
 */
export async function withdrawApprovals(
  { platform: { table }, changes }: WardenSession,
  { config }: Job,
  names: string[],
): Promise<string[]> {
  const approvals = [...(await readApprovals(table, clusterKeyOf(config))).values()];
  const named = names.flatMap((name) => {
    const found = findNamed(approvals, (approval) => approval.names, name);
    if (found.length === 0)
      throw new UsageError(
        `There is no approval for "${name}"; those on file are: ${listSome(approvals.map(({ candidate }) => candidate)) || 'none'}.`,
      );
    return found.map(({ candidate }) => candidate);
  });
  const withdrawn = uniq(named);
  requireOneTransaction(withdrawn);
  await changes.make(`withdrew the approval of ${withdrawn.join(', ')}`, () =>
    table.write(withdrawn.map((candidate) => deleteApproval(clusterKeyOf(config), candidate))),
  );
  return withdrawn;
}

/** The proposals that the operator is asked to approve, and the lookup that found them. */
export interface ApprovalRequest {
  job: OperatorJob;
  lookup: Lookup;
  proposals: Proposal[];
  /** The CLI flags that select exactly this incarnation of the cluster. */
  clusterFlags: string[];
}

/**
 * Resolves each name to one proposal. Throws if any is held by a guard that an approval cannot override, or needs a
 * write that the warden is not granted.
 */
export async function prepareApprovals(
  warden: WardenSession,
  job: OperatorJob,
  names: string[],
): Promise<ApprovalRequest> {
  const { config } = job;
  if (config.cleanup.mode === 'off')
    throw new CommandError(
      'Cleanup is off for this cluster, so an approval would do nothing; set cleanup.mode to observe.',
    );
  requireOneTransaction(uniq(names));
  const lookup = await lookUp(warden, job, names);
  const { storedPlan } = lookup;
  if (storedPlan) requireCurrent(storedPlan, config, warden.platform.clock.now());
  requireOwnClusterTag(storedPlan ?? lookup.cluster);
  const clusterFlags = storedPlan ? ['--cluster', storedPlan.pinnedId ?? config.id] : clusterFlagsOf(lookup.cluster);
  const proposals = uniqBy(
    lookup.found.map((named, index) => selectProposal(named, names[index] ?? '', config, clusterFlags)),
    ({ id }) => id,
  );
  for (const proposal of proposals) requireOverridable(proposal);
  await requireGrantFor(warden, config, proposals, lookup);
  return { job, lookup, proposals, clusterFlags };
}

/** Stores all the approvals or none. `whatFollows` says what will carry them out. */
export async function storeApprovals(
  { platform, arn, fleet, changes }: WardenSession,
  { job: { config }, lookup, proposals, clusterFlags }: ApprovalRequest,
  reason: string | undefined,
): Promise<{ approvals: Approval[]; whatFollows: Message }> {
  const approvals = proposals.map((proposal) => approvalFor(proposal, { by: arn, at: platform.clock.now(), reason }));
  const ids = proposals.map(({ id }) => id);
  await changes.make(
    msg`approved ${ids.join(', ')}, so the next cleanup run will act on it. To stop that, run: ${wardenCommand`approve ${ids} ${clusterFlags} --withdraw`}`,
    () => platform.table.write(approvals.flatMap((approval) => putApproval(clusterKeyOf(config), approval))),
  );
  const { why: whyPaused } = await new PauseWatch(platform, config).refresh();
  const nextRun = lookup.storedPlan
    ? 'The next cleanup run checks every guard again, and then acts on the approval.'
    : describeNextRun(lookup.cluster, fleet);
  return { approvals, whatFollows: whyPaused ? msg`Nothing is deleted yet, since ${whyPaused}` : nextRun };
}
