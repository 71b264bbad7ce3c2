import type { ClusterConfig } from '../config/model.js';
import { TIMING } from '../config/timing.js';
import { describeFailure } from '../findings/failure.js';
import type { Finding } from '../findings/model.js';
import { idOf } from '../kube/model.js';
import type { Candidate } from '../reconcilers/cleanup/model.js';
import { loadBalancersOf, resourceIdsOf, securityGroupsOf, terminatingOwnersOf } from '../reconcilers/cleanup/model.js';
import type { Snapshot } from '../reconcilers/cleanup/observe/snapshot.js';
import type { CleanupPreview } from '../reconcilers/cleanup/preview.js';
import { previewCleanup } from '../reconcilers/cleanup/preview.js';
import type { ClusterAccess, ClusterConnector, Job, Platform } from '../reconcilers/platform.js';
import { Deadline } from '../util/deadline.js';
import { HOUR } from '../util/time.js';
import { CliError, WRONG_CALL } from './terminal.js';

// Reading a cluster for a command, and finding what the operator named in it.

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

export const describeClusterFailure = (error: unknown, config: ClusterConfig): Finding =>
  describeFailure(error, config, { type: 'cluster', name: config.id });

/** Previews a cluster's cleanup. A failure to reach it becomes one sentence with the next step. */
export function withCleanupPreview<T>(
  platform: Platform,
  job: Job,
  use: (preview: CleanupPreview) => Promise<T>,
): Promise<T> {
  return withAccess(platform, job.config, async (access) => {
    const preview = await previewCleanup(job, access, platform).catch((error: unknown) => {
      const { summary, evidence, next } = describeClusterFailure(error, job.config);
      throw new CliError(`${summary} (${evidence.join('; ')}) ${next}`);
    });
    if (!preview)
      throw new CliError(
        `Cluster ${job.config.id} still exists but has no parameter; add it with: ingress-warden cluster add`,
      );
    const { vpcId } = preview.input.cluster;
    if (job.vpcId && job.vpcId !== vpcId)
      throw new CliError(`The cluster's VPC is ${vpcId}, not ${job.vpcId}; leave out --vpc.`, WRONG_CALL);
    // Every VPC has a default security group.
    if (job.vpcId && securityGroupsOf(preview.input.snapshot.inventory).length === 0)
      throw new CliError(
        `There is no VPC ${vpcId} in account ${job.config.account}, region ${job.config.region}; check --vpc, --region and --profile.`,
        WRONG_CALL,
      );
    return use(preview);
  });
}

/** What a candidate can be called, from the most exact name to the least. */
const NAMES: ((candidate: Candidate) => string[])[] = [
  ({ id }) => [id],
  ({ stack }) => [
    stack.id,
    stack.name,
    ...resourceIdsOf(stack),
    ...loadBalancersOf(stack).flatMap(({ dnsName, name }) => [dnsName, name]),
  ],
  (candidate) => terminatingOwnersOf(candidate).map(idOf),
  ({ claims }) => claims.map(({ object }) => idOf(object)),
];

/** The candidates that a stack id, namespace/name, group, resource id or DNS name stands for. */
export function findCandidates({ candidates }: Snapshot, text: string): Candidate[] {
  const wanted = text.toLowerCase().replace(/\.$/, '');
  for (const namesOf of NAMES) {
    const found = candidates.filter((candidate) => namesOf(candidate).some((name) => name.toLowerCase() === wanted));
    if (found.length > 0) return found;
  }
  return [];
}

export const noSuchStack = (text: string): CliError =>
  new CliError(
    `No stack of this cluster goes by "${text}"; to see those in question, run: ingress-warden plan`,
    WRONG_CALL,
  );
