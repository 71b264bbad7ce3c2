import pMap from 'p-map';
import { splitPinnedId } from '../config/identity.js';
import type { ClusterConfig } from '../config/model.js';
import { TIMING } from '../config/timing.js';
import type { ClusterFacts } from '../reconcilers/cleanup/model.js';
import { securityGroupsOf } from '../reconcilers/cleanup/model.js';
import type { StoredPlan } from '../reconcilers/cleanup/report/stored-plan.js';
import type { ClusterAccess, ClusterConnector, Job, Platform } from '../reconcilers/run/platform.js';
import { Deadline } from '../util/deadline.js';
import { shell } from '../util/text.js';
import { HOUR } from '../util/time.js';
import { ClusterFailure, describeClusterFailure, storedPlanInstead } from './clusters/read-failure.js';
import { CliError, WrongCall } from './errors.js';
import type { Named } from './names.js';
import { findInCluster, findInStoredPlan } from './names.js';
import type { CleanupPreview } from './preview.js';
import { previewCleanup } from './preview.js';

// Reading a cluster for a command, and finding what the operator named in it.

export interface OperatorJob extends Job {
  /** Of the one incarnation that the command may reach. */
  pin?: string;
}

/** `found` is the pinned id of the incarnation that was reached. */
function requirePinned({ pin, config }: OperatorJob, found = ''): void {
  if (pin !== undefined && pin !== splitPinnedId(found).pin)
    throw new WrongCall(
      `${splitPinnedId(config.id).id} now names another cluster than the one that this command is for, so nothing was changed. For what is open now, run: ingress-warden status`,
    );
}

/** Opens a cluster's clients for as long as `use` takes. With no lease to outlive, only the single calls need to be short. */
export async function withAccess<Access extends ClusterAccess, T>(
  connector: ClusterConnector<Access>,
  config: ClusterConfig,
  use: (access: Access) => Promise<T>,
): Promise<T> {
  const deadline = new Deadline(connector.clock, { ...TIMING.cleanup, runTime: HOUR }, connector.interrupt);
  const access = connector.access(config, deadline);
  try {
    return await use(access);
  } finally {
    access.close();
  }
}

/** Previews a cluster's cleanup. A failure to reach it becomes one sentence with the next step. */
export function withCleanupPreview<T>(
  platform: Platform,
  job: OperatorJob,
  use: (preview: CleanupPreview) => Promise<T>,
): Promise<T> {
  return withAccess(platform, job.config, async (access) => {
    const preview = await previewCleanup(job, access, platform).catch((error: unknown) => {
      throw new ClusterFailure(describeClusterFailure(error, job.config));
    });
    if (!preview)
      throw new CliError(
        `Cluster ${job.config.id} still exists but has no parameter; add it with: ${shell`ingress-warden cluster add ${job.config.id}`}`,
      );
    const { vpcId, pinnedId } = preview.input.cluster;
    requirePinned(job, pinnedId);
    if (job.vpcId && job.vpcId !== vpcId)
      throw new WrongCall(`The cluster's VPC is ${vpcId}, not ${job.vpcId}; leave out --vpc.`);
    // Every VPC has a default security group.
    if (job.vpcId && securityGroupsOf(preview.input.snapshot.inventory).length === 0)
      throw new WrongCall(
        `There is no VPC ${vpcId} in account ${job.config.account}, region ${job.config.region}; check --vpc, --region and --profile.`,
      );
    return use(preview);
  });
}

/** What names stand for, and where that was learned: from the cluster, or from the plan that the warden stored. */
export type Lookup = { found: Named[] } & (
  | { cluster: ClusterFacts; storedPlan?: undefined }
  | { storedPlan: StoredPlan }
);

/** Falls back to the stored plan if the caller cannot read the cluster. */
export function lookUp(platform: Platform, job: OperatorJob, names: string[]): Promise<Lookup> {
  return withCleanupPreview(platform, job, async (preview) => ({
    cluster: preview.input.cluster,
    found: await pMap(names, (name) => findInCluster(preview, name), { concurrency: 1 }),
  })).catch(async (error: unknown) => {
    const storedPlan = await storedPlanInstead(error, platform, job.config);
    requirePinned(job, storedPlan.pinnedId);
    return { storedPlan, found: names.map((name) => findInStoredPlan(storedPlan, name)) };
  });
}

export const noSuchStack = (text: string, { id }: ClusterConfig): CliError =>
  new WrongCall(
    `Found no stack that goes by "${text}". If the warden deleted it, ingress-warden history shows that. ingress-warden scan lists what deleted clusters left. For a cluster that exists, run: ${shell`ingress-warden plan --cluster ${id}`}`,
  );
