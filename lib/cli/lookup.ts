import type { ClusterConfig } from '../config/model.js';
import { TIMING } from '../config/timing.js';
import type { Proposal } from '../reconcilers/cleanup/findings/explanation.js';
import { namesOf } from '../reconcilers/cleanup/findings/explanation.js';
import type { Candidate } from '../reconcilers/cleanup/model.js';
import { securityGroupsOf } from '../reconcilers/cleanup/model.js';
import type { Snapshot } from '../reconcilers/cleanup/observe/snapshot.js';
import type { CleanupPreview } from '../reconcilers/cleanup/preview.js';
import { previewCleanup } from '../reconcilers/cleanup/preview.js';
import type { ClusterAccess, ClusterConnector, Job, Platform } from '../reconcilers/platform.js';
import { Deadline } from '../util/deadline.js';
import { shell } from '../util/text.js';
import { HOUR } from '../util/time.js';
import { ClusterFailure, describeClusterFailure } from './callers-failure.js';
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

/** Previews a cluster's cleanup. A failure to reach it becomes one sentence with the next step. */
export function withCleanupPreview<T>(
  platform: Platform,
  job: Job,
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

/** Those that a text stands for, by the most exact kind of name that any of them has. */
export function findNamed<T>(all: T[], namesOf: (item: T) => Proposal['names'], text: string): T[] {
  const wanted = text.toLowerCase().replace(/\.$/, '');
  const ranks = all.map((item) =>
    namesOf(item).findIndex((names) => names.some((name) => name.toLowerCase() === wanted)),
  );
  const best = ranks.reduce((least, rank) => (rank >= 0 && rank < least ? rank : least), Number.POSITIVE_INFINITY);
  return all.filter((_, index) => ranks[index] === best);
}

/** The candidates that a stack id, namespace/name, group, resource id or DNS name stands for. */
export const findCandidates = ({ candidates }: Snapshot, text: string): Candidate[] =>
  findNamed(candidates, namesOf, text);

export const noSuchStack = (text: string, { id }: ClusterConfig): CliError =>
  new CliError(
    `Found no stack that goes by "${text}". ingress-warden scan lists what deleted clusters left. For a cluster that exists, run: ${shell`ingress-warden plan --cluster ${id}`}`,
    WRONG_CALL,
  );
