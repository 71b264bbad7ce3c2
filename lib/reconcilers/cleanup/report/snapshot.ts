// Findings that follow from the snapshot alone, about things that the warden will not act on.

import { compact } from 'es-toolkit';
import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import type { Owner } from '../../../kube/model.js';
import { isIgnored } from '../../../kube/model.js';
import { failedCallFindings } from '../../run/failures.js';
import type { ClusterFacts } from '../model.js';
import { OWNER_KINDS } from '../ownership/kinds/index.js';
import type { Snapshot } from '../ownership/snapshot.js';
import { clusterFlagsOf } from './candidates.js';

function waitsForForeignFinalizer(object: Owner, stuckBefore: number): boolean {
  const { terminatingSince, finalizers } = object;
  if (terminatingSince === undefined || terminatingSince > stuckBefore || finalizers.length === 0 || isIgnored(object))
    return false;
  if (object.kind === 'Service' && object.type !== 'LoadBalancer') return false;
  return OWNER_KINDS.every((ownerKind) => ownerKind.stacksWithFinalizerOn(object).length === 0);
}

export function findingsInSnapshot(
  { candidates, objects, stacks }: Snapshot,
  facts: ClusterFacts,
  now: number,
): Finding[] {
  const { config: cluster, deleted, sharesTagWith: others, vpcId } = facts;
  const stackCount = stacks.filter(({ lifetime }) => lifetime !== 'managed').length;
  return compact([
    ...failedCallFindings(cluster, 'cleanup', objects.unread),
    ...candidates.map(
      (candidate) =>
        candidate.type === 'stack' &&
        candidate.ownership === 'unknown' &&
        findingOf('owner-unknown', { id: candidate.id, why: candidate.whyUnknown }),
    ),
    ...objects.owners
      .filter((object) => waitsForForeignFinalizer(object, now - cluster.cleanup.stuckAfter))
      .map((object) => findingOf('foreign-finalizer', { cluster, object })),
    others.length > 0 && findingOf('shared-cluster-tag', { clusterTag: cluster.clusterTag, vpcId, others }),
    deleted &&
      stackCount > 0 &&
      findingOf('cluster-deleted', { cluster, vpcId, clusterFlags: clusterFlagsOf(facts), stackCount }),
  ]);
}
