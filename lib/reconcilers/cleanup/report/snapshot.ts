import { compact } from 'es-toolkit';
import { OWN_CLUSTER_TAG_ADVICE } from '../../../controllers/profiles/lbc/objects.js';
import type { Finding } from '../../../findings/model.js';
import { objectSubject, stackSubject } from '../../../findings/model.js';
import type { Kubectl } from '../../../kube/kubectl.js';
import { kubectlFor } from '../../../kube/kubectl.js';
import type { Owner } from '../../../kube/model.js';
import { isIgnored } from '../../../kube/model.js';
import { iso } from '../../../util/time.js';
import type { Candidate, ClusterFacts } from '../model.js';
import { OWNER_KINDS } from '../ownership/kinds/index.js';
import type { Snapshot } from '../ownership/snapshot.js';
import { clusterFlagsOf } from './candidates.js';

// Findings that follow from the snapshot alone, about things that the warden will not act on.

function describeUndecidable(candidate: Candidate): Finding[] {
  if (candidate.type !== 'stack') return [];
  const subject = stackSubject(candidate.id);
  if (candidate.ownership !== 'unknown') return [];
  return [
    {
      kind: 'owner-unknown',
      subject,
      summary: 'The warden cannot tell whether it has an owner, so it is kept.',
      evidence: compact([candidate.whyUnknown]),
      next: 'Restore what is missing, or let the warden read it.',
    },
  ];
}

function describeForeignFinalizers(object: Owner, stuckBefore: number, kubectl: Kubectl): Finding[] {
  const { terminatingSince, finalizers, kind, namespace, name } = object;
  if (terminatingSince === undefined || terminatingSince > stuckBefore || finalizers.length === 0 || isIgnored(object))
    return [];
  if (object.kind === 'Service' && object.type !== 'LoadBalancer') return [];
  if (OWNER_KINDS.some((ownerKind) => ownerKind.stacksWithFinalizerOn(object).length > 0)) return [];
  return [
    {
      kind: 'foreign-finalizer',
      subject: objectSubject(object),
      summary: 'Its deletion waits for a finalizer that the warden never removes.',
      evidence: [
        `terminating since ${iso(terminatingSince)}`,
        ...finalizers.map((finalizer) => `finalizer ${finalizer}`),
      ],
      next: `Fix the controller that owns the finalizer or, if it is gone for good, remove it: ${kubectl`-n ${namespace} edit ${kind.toLowerCase()} ${name}`}`,
    },
  ];
}

export function findingsInSnapshot(snapshot: Snapshot, cluster: ClusterFacts, now: number): Finding[] {
  const { config, deleted, sharesTagWith, vpcId } = cluster;
  const findings = [
    ...snapshot.candidates.flatMap(describeUndecidable),
    ...snapshot.objects.owners.flatMap((object) =>
      describeForeignFinalizers(object, now - config.cleanup.stuckAfter, kubectlFor(config)),
    ),
  ];
  if (sharesTagWith.length > 0) {
    findings.push({
      kind: 'shared-cluster-tag',
      subject: { type: 'cluster-tag', name: config.clusterTag },
      summary: 'Another cluster in the VPC uses the same cluster tag, so cleanup only observes.',
      evidence: sharesTagWith.map((name) => `cluster ${name} is in ${vpcId} too`),
      next: OWN_CLUSTER_TAG_ADVICE,
    });
  }
  const left = snapshot.stacks.filter(({ lifetime }) => lifetime !== 'managed');
  if (deleted && left.length > 0) {
    findings.push({
      kind: 'cluster-deleted',
      expected: config.cleanup.mode === 'enforce' || undefined,
      subject: { type: 'cluster', name: config.arn },
      summary: 'EKS no longer knows the cluster, and it left resources behind.',
      evidence: [`stacks left in ${vpcId}: ${left.length}`],
      next: `They count as ownerless. To clear them now, run: ingress-warden sweep ${clusterFlagsOf(cluster)}`,
    });
  }
  return findings;
}
