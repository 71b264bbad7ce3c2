// Neither an id nor an ARN identifies a cluster for good: a parameter can be pointed at a new cluster, and a reused EKS
// name has the same ARN. An incarnation (creation time and VPC) does identify a cluster.

import { createHash } from 'node:crypto';
import * as z from 'zod';

export const incarnationSchema = z.object({
  /** Zero for a deleted cluster that the warden never saw. */
  createdAt: z.number(),
  /** Not set when the incarnation comes from a fleet's listing, or from a document of format 1 or 2. */
  vpcId: z.string().optional(),
  /** Set where cleanup found that EKS no longer knows the cluster. */
  deleted: z.literal(true).optional(),
});

/** Distinguishes clusters that have had the same ARN. */
export type Incarnation = z.infer<typeof incarnationSchema>;

export const incarnationOf = ({
  createdAt,
  vpcId,
}: {
  createdAt: number;
  vpcId: string;
}): Incarnation & { vpcId: string } => ({ createdAt, vpcId });

export const isSameIncarnation = (a: Incarnation, b: Incarnation): boolean =>
  a.createdAt === b.createdAt && (!a.vpcId || !b.vpcId || a.vpcId === b.vpcId);

/**
 * True unless the cluster was deleted or re-created since `before`, which voids cleanup's timers, deletions and
 * approvals.
 */
export const isUnchangedSince = (before: Incarnation | undefined, now: Incarnation): boolean =>
  before !== undefined && isSameIncarnation(before, now) && before.deleted === now.deleted;

/** The part of a cluster's config that says which cluster it is for. */
export interface ClusterRef {
  id: string;
  arn: string;
  fleet?: string;
  incarnation?: Incarnation;
  hasSuccessor?: true;
}

/** Returns the config of a deleted cluster whose name has been reused by a cluster in another VPC. */
export const asPredecessor = <Config extends ClusterRef>(config: Config, incarnation: Incarnation): Config => ({
  ...config,
  incarnation,
  hasSuccessor: true,
});

/**
 * True when a living cluster with the config's name is the successor, and not the config's own cluster. A cluster that
 * is re-created in the same VPC has the same tags, so it inherits what its predecessor left and counts as its own.
 */
export const isSuccessor = ({ hasSuccessor, incarnation }: ClusterRef, living: Incarnation): boolean =>
  hasSuccessor === true && Boolean(living.vpcId) && living.vpcId !== incarnation?.vpcId;

/** True when a fleet's cluster has been created again since the fleet matched it. */
export const isUnmatched = ({ fleet, incarnation }: ClusterRef, living: Incarnation): boolean =>
  fleet !== undefined && incarnation !== undefined && !isSameIncarnation(incarnation, living);

/** The key under which a cluster's leases, state, approvals and record are stored. */
export const clusterKeyOf = ({ arn, incarnation, hasSuccessor }: Omit<ClusterRef, 'id'>): string =>
  hasSuccessor ? `${arn}@${incarnation?.vpcId}` : arn;

// Printed commands name an incarnation by a pinned id, such as prod@3f2a9c81. An SSM parameter name cannot contain @,
// so a pinned id never clashes with a plain id.

export function splitPinnedId(text: string): { id: string; pin?: string } {
  const [id = '', pin] = text.split('@');
  return { id, pin };
}

interface Pinnable {
  config: ClusterRef;
  incarnation: Incarnation & { vpcId: string };
}

export const pinOf = ({ config, incarnation: { createdAt, vpcId } }: Pinnable): string =>
  createHash('sha256').update(`${config.arn} ${createdAt} ${vpcId}`).digest('hex').slice(0, 8);

export const pinnedIdOf = (cluster: Pinnable): string => `${splitPinnedId(cluster.config.id).id}@${pinOf(cluster)}`;
