import { partition, uniq } from 'es-toolkit';
import pMap from 'p-map';
import { pinnedIdOf } from '../config/incarnation.js';
import type { ClusterConfig } from '../config/model.js';
import type { ClusterFacts } from '../reconcilers/cleanup/model.js';
import { needsDecision, securityGroupsOf } from '../reconcilers/cleanup/model.js';
import { COSTLY_DETAILS } from '../reconcilers/cleanup/plan/evidence.js';
import type { CleanupDryRun, DryRunOptions } from '../reconcilers/cleanup/reconciler.js';
import { dryRunCleanup } from '../reconcilers/cleanup/reconciler.js';
import type { Explanation, Proposal } from '../reconcilers/cleanup/report/proposals.js';
import { explainUndecided, namesOf } from '../reconcilers/cleanup/report/proposals.js';
import { SUMMARY_DETAILS } from '../reconcilers/cleanup/report/stack-summary.js';
import type { StoredPlan } from '../reconcilers/cleanup/stored-plan.js';
import type { Platform } from '../reconcilers/run/platform.js';
import { msg, wardenCommand } from '../util/message.js';
import type { WardenSession } from './caller.js';
import { withAccess } from './clusters/access.js';
import type { OperatorJob } from './clusters/incarnation.js';
import { requirePinned } from './clusters/incarnation.js';
import { ClusterFailure, callersFailureFinding, storedPlanInstead } from './clusters/read-failure.js';
import { CommandError, UsageError } from './errors.js';
import { findNamed } from './names.js';

// Reading a cluster for a command, and finding what the operator named in it.

/** Calls `use` with a dry run of the cluster's cleanup. A failure to reach the cluster becomes a ClusterFailure. */
export function withCleanupDryRun<T>(
  platform: Platform,
  job: OperatorJob,
  options: DryRunOptions,
  use: (dryRun: CleanupDryRun) => Promise<T>,
): Promise<T> {
  return withAccess(platform, job.config, async (access) => {
    const dryRun = await dryRunCleanup(platform, job, access, options).catch((error: unknown) => {
      throw new ClusterFailure(callersFailureFinding(error, job.config));
    });
    if (!dryRun)
      throw new CommandError(
        msg`Cluster ${job.config.id} still exists but has no parameter; add it with: ${wardenCommand`cluster add ${job.config.id}`}`,
      );
    const { vpcId } = dryRun.input.cluster;
    requirePinned(job, pinnedIdOf(dryRun.input.cluster));
    if (job.vpcId && job.vpcId !== vpcId)
      throw new UsageError(`The cluster's VPC is ${vpcId}, not ${job.vpcId}; leave out --vpc.`);
    // Every VPC has a default security group, so finding none means that the VPC does not exist.
    if (job.vpcId && securityGroupsOf(dryRun.input.snapshot.inventory).length === 0)
      throw new UsageError(
        `There is no VPC ${vpcId} in account ${job.config.account}, region ${job.config.region}; check --vpc, --region and --profile.`,
      );
    return use(dryRun);
  });
}

/** What each name refers to, and the source of that answer: the live cluster, or the warden's stored plan. */
export type Lookup = { found: NameMatches[] } & (
  | { cluster: ClusterFacts; storedPlan?: undefined }
  | { storedPlan: StoredPlan }
);

/** Resolves a name in a dry run that has evaluated every candidate of that name. */
async function findInDryRun(
  { input, proposals, failures, reader, clock }: CleanupDryRun,
  text: string,
): Promise<NameMatches> {
  const [decided, others] = partition(findNamed(input.snapshot.candidates, namesOf, text), needsDecision);
  const isNamed = ({ id }: { id: string }): boolean => decided.some((candidate) => candidate.id === id);
  const failure = failures.find(isNamed);
  if (failure) throw failure.error;
  const undecided: Explanation[] = [];
  for (const candidate of others)
    undecided.push(explainUndecided(candidate, await reader.read(candidate.stack, SUMMARY_DETAILS), clock.now()));
  const bindingProposals = proposals.filter(({ explanation }) => !explanation);
  return {
    undecided,
    proposals: decided.length > 0 ? proposals.filter(isNamed) : findNamed(bindingProposals, ({ names }) => names, text),
  };
}

/**
 * Checks every guard of the named stacks, and reads no details of other stacks. Falls back to the stored plan if the
 * caller cannot read the cluster.
 */
export function lookUp(warden: WardenSession, job: OperatorJob, names: string[]): Promise<Lookup> {
  const options: DryRunOptions = {
    select: (all) => uniq(names.flatMap((name) => findNamed(all, namesOf, name))),
    details: ({ type }) => (type === 'stack' ? COSTLY_DETAILS : SUMMARY_DETAILS),
  };
  return withCleanupDryRun(warden.platform, job, options, async (dryRun) => ({
    cluster: dryRun.input.cluster,
    found: await pMap(names, (name) => findInDryRun(dryRun, name), { concurrency: 1 }),
  })).catch(async (error: unknown) => {
    const storedPlan = await storedPlanInstead(error, warden, job.config);
    requirePinned(job, storedPlan.pinnedId);
    return { storedPlan, found: names.map((name) => findInStoredPlan(storedPlan, name)) };
  });
}

export const noSuchStack = (text: string, { id }: ClusterConfig): CommandError =>
  new UsageError(
    msg`Found no stack named "${text}". The warden's history command shows what it has deleted, and its scan command shows what deleted clusters left behind. To list the stuck and leaked stacks of this cluster, run: ${wardenCommand`plan --cluster ${id}`}`,
  );

/** The proposals and stacks that one name refers to. */
export interface NameMatches {
  proposals: Proposal[];
  /** The stacks that need no decision: live, unknown or Auto Mode's. A stored plan does not list them. */
  undecided: Explanation[];
}

const findInStoredPlan = ({ proposals }: StoredPlan, text: string): NameMatches => ({
  proposals: findNamed(proposals, ({ names }) => names, text),
  undecided: [],
});
