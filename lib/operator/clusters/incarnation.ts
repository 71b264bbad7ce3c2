import type { Incarnation } from '../../config/incarnation.js';
import {
  asPredecessor,
  clusterKeyOf,
  isSuccessor,
  pinnedIdOf,
  pinOf,
  splitPinnedId,
} from '../../config/incarnation.js';
import type { ClusterConfig, Home } from '../../config/model.js';
import { CLUSTER_ARN } from '../../config/schema.js';
import type { Job } from '../../reconcilers/run/platform.js';
import { formerClusters, jobsOf } from '../../runtime/jobs.js';
import type { ClusterRecord } from '../../store/records.js';
import { msg, wardenCommand } from '../../util/message.js';
import { listSome } from '../../util/text.js';
import type { WardenSession } from '../caller.js';
import { UsageError } from '../errors.js';
import { withAccess } from './access.js';
import type { ClusterFlags, KnownClusters } from './select.js';
import { defaultConfigFor, onlyCluster, pinnedRecord, selectJob } from './select.js';

// Resolves `--cluster` to an incarnation. The cluster may have been deleted, and its id or name reused since.

type Flags = ClusterFlags & { vpc?: string };
type Known = KnownClusters & { home: Home };

/** `record` is set if the flags single out a recorded incarnation. */
interface NamedCluster {
  config: ClusterConfig;
  record?: ClusterRecord;
}

function requireVpcId({ vpc, cluster }: Flags): void {
  if (vpc === undefined) return;
  if (cluster === undefined)
    throw new UsageError('With --vpc, pass --cluster too, with the name that the deleted cluster had.');
  if (!/^vpc-[0-9a-f]+$/.test(vpc)) throw new UsageError(`"${vpc}" is not a VPC id; write it like vpc-0abc1234.`);
}

/** Finds the cluster by its pin, its parameter, its record or `--vpc`, without calling AWS. */
export function namedCluster(flags: Flags, known: Known): NamedCluster {
  const { fleet, records, home } = known;
  const { vpc, cluster: text = onlyCluster(known) } = flags;
  const { id, pin } = splitPinnedId(text);
  const former = formerClusters(fleet, records);
  const pinned = pinnedRecord(text, records);
  if (pinned) {
    const all = [...fleet.clusters, ...former.map(({ config }) => config)];
    return {
      config: all.find((config) => clusterKeyOf(config) === clusterKeyOf(pinned.config)) ?? pinned.config,
      record: pinned,
    };
  }

  const current = fleet.clusters.find((config) => config.id === id);
  const isInVpc = records.some(
    (record) => clusterKeyOf(record.config) === current?.arn && record.incarnation.vpcId === vpc,
  );
  const hasParameter = current !== undefined || fleet.invalid.some((entry) => entry.id === id);
  const matchesFlags = ({ config, incarnation: { vpcId } }: ClusterRecord): boolean =>
    vpc === undefined
      ? !hasParameter && splitPinnedId(config.id).id === id
      : !isInVpc && vpcId === vpc && [splitPinnedId(config.id).id, config.name].includes(id);
  // A pin without a record belongs to a forgotten cluster, so it must not match another record with the same id.
  const matching = pin === undefined ? former.filter(matchesFlags) : [];
  if (matching.length > 1)
    throw new UsageError(
      `"${id}" has named several clusters; pass --cluster with one of ${listSome(matching.map(pinnedIdOf))}.`,
    );
  if (matching[0]) return { config: matching[0].config, record: matching[0] };
  if (hasParameter) return { config: selectJob({ ...flags, cluster: id }, { fleet, records: [] }).config };
  if (vpc) {
    const config = defaultConfigFor(id, home);
    // Printed commands repeat the id, and a plain name would lead them to the warden's own region.
    return { config: config.region === home.region ? config : { ...config, id: config.arn } };
  }
  throw new UsageError(
    msg`There is no parameter or record for ${text}. If it was deleted, pass --vpc; the command scan shows the VPC. If it exists, see: ${wardenCommand`cluster list`}`,
  );
}

/** If a cluster of the same name lives in another VPC, the command is for that cluster's predecessor. */
async function markIfPredecessor(
  { platform }: WardenSession,
  config: ClusterConfig,
  incarnation: Incarnation,
): Promise<ClusterConfig> {
  if (!incarnation.vpcId || config.hasSuccessor) return config;
  // Ignore a failure here: the next read reports it, or falls back to the stored plan.
  const living = await withAccess(platform, config, ({ cloud }) => cloud.cluster(config.name)).catch(() => undefined);
  const predecessor = asPredecessor(config, incarnation);
  return living && isSuccessor(predecessor, living) ? predecessor : config;
}

/**
 * `scan` knows a deleted cluster only by its VPC and its tag, and names it by that tag or an ARN made from it. Returns
 * the flags with the pinned id of that cluster's record, if it has one, so that its settings and pauses apply.
 */
async function withRecordedId(flags: Flags, { platform, records }: WardenSession): Promise<Flags> {
  const { vpc, cluster: text = '' } = flags;
  const tag = CLUSTER_ARN.exec(text)?.[4] ?? text;
  const inVpc = records.filter(({ incarnation }) => incarnation.vpcId === vpc);
  const [record, second] = inVpc.filter(({ config }) => [config.name, config.clusterTag].includes(tag));
  if (!record || second || inVpc.some(({ config }) => splitPinnedId(config.id).id === text)) return flags;
  const { config } = record;
  const living = await withAccess(platform, config, ({ cloud }) => cloud.cluster(config.name)).catch(() => undefined);
  return living?.vpcId === vpc ? flags : { ...flags, cluster: pinnedIdOf(record) };
}

export async function operatorJobFor(given: Flags, warden: WardenSession): Promise<OperatorJob> {
  const { fleet, records, home } = warden;
  requireVpcId(given);
  const flags = await withRecordedId(given, warden);
  const { config: named, record } = namedCluster(flags, warden);
  if (named.account !== home.account && !named.roleArn)
    throw new UsageError(`The cluster is in account ${named.account}; use credentials for that account.`);
  const config = await markIfPredecessor(warden, named, record?.incarnation ?? { createdAt: 0, vpcId: flags.vpc });
  // Build the job as part of the fleet, so that `tagPeers` lists the clusters with the same cluster tag.
  const [job] = jobsOf({ ...fleet, clusters: [config, ...fleet.clusters] }, records);
  const pin = record ? pinOf(record) : splitPinnedId(flags.cluster ?? '').pin;
  return { tagPeers: job?.tagPeers ?? [], config, origin: 'operator', vpcId: flags.vpc, pin };
}

export interface OperatorJob extends Job {
  /** The pin of the only incarnation that the command may act on. */
  pin?: string;
}

/**
 * Throws if the command reached an incarnation other than the pinned one. `found` is the pinned id of what it reached.
 */
export function requirePinned({ pin, config }: OperatorJob, found = ''): void {
  if (pin !== undefined && pin !== splitPinnedId(found).pin)
    throw new UsageError(
      msg`${splitPinnedId(config.id).id} now names another cluster than the one that this command is for, so nothing was changed. For what is open now, run: ${wardenCommand`status`}`,
    );
}
