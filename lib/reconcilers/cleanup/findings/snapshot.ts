import { CLUSTER_TAG_PREFIX } from '../../../aws/tags.js';
import { lacksItsClass } from '../../../controllers/lbc.js';
import type { Finding } from '../../../findings/kinds.js';
import { KubeError } from '../../../kube/errors.js';
import type { Kube, Owner } from '../../../kube/model.js';
import { isIgnored, labelOf } from '../../../kube/model.js';
import { shell } from '../../../util/text.js';
import { iso } from '../../../util/time.js';
import type { Case, ClusterObjects } from '../model.js';
import type { Site } from '../observe/cluster.js';
import type { Survey } from '../observe/snapshot.js';
import { loadBalancerNameFor } from '../ownership/kinds/cloud-provider.js';
import { OWNER_KINDS } from '../ownership/kinds/index.js';
import { describeParts } from './candidates.js';

// Findings that follow from the survey alone, about things that the warden will not act on.

function aboutCase({ id, situation, stack, unknown }: Case): Finding[] {
  if (situation === 'managed') {
    return [
      {
        kind: 'auto-mode',
        object: id,
        summary: 'It belongs to EKS Auto Mode, and is never deleted.',
        evidence: [`in AWS: ${describeParts(stack)}`],
        next: 'Nothing: EKS deletes it with its owner or its cluster.',
      },
    ];
  }
  if (situation !== 'unknown') return [];
  return [
    {
      kind: 'owner-unknown',
      object: id,
      summary: 'Whether it has an owner cannot be known, so it is kept.',
      evidence: [unknown ?? ''],
      next: 'Restore what is missing, or let the warden read it.',
    },
  ];
}

function foreignFinalizers(object: Owner, stuckBefore: number): Finding[] {
  const { deletedAt, finalizers, kind, namespace, name } = object;
  const routesTraffic = object.kind !== 'Service' || object.type === 'LoadBalancer';
  if (
    deletedAt === undefined ||
    deletedAt > stuckBefore ||
    !routesTraffic ||
    isIgnored(object) ||
    finalizers.length === 0
  )
    return [];
  if (OWNER_KINDS.some((owner) => owner.heldBy(object).length > 0)) return [];
  return [
    {
      kind: 'foreign-finalizer',
      object: labelOf(object),
      summary: 'Its deletion waits for a finalizer that the warden never removes.',
      evidence: [`terminating since ${iso(deletedAt)}`, ...finalizers.map((finalizer) => `finalizer ${finalizer}`)],
      next: `Mend the controller that owns the finalizer or, if it is gone for good, remove it: ${shell`kubectl -n ${namespace} edit ${kind.toLowerCase()} ${name}`}`,
    },
  ];
}

/** The cloud provider opens node ports to an NLB by CIDR block. A later NLB may rely on the same rule, so it stays. */
function rulesLeftBehind({ inventory, objects }: Survey, clusterTag: string): Finding[] {
  const alive = new Set([
    ...objects.owners.map(loadBalancerNameFor),
    ...inventory.parts.flatMap(({ loadBalancer }) => loadBalancer?.name ?? []),
  ]);
  return inventory.parts.flatMap(({ securityGroup: group }): Finding[] => {
    const left = (group?.rules ?? []).filter(({ description = '' }) => {
      const [, loadBalancer] = /^kubernetes\.io\/rule\/nlb\/(?:client|health)=(.+)$/.exec(description) ?? [];
      return loadBalancer !== undefined && !alive.has(loadBalancer);
    });
    if (!group || left.length === 0 || !Object.hasOwn(group.tags, `${CLUSTER_TAG_PREFIX}${clusterTag}`)) return [];
    return [
      {
        kind: 'rule-left-behind',
        object: group.id,
        summary: 'It still opens node ports for NLBs whose Services are gone.',
        evidence: left
          .slice(0, 10)
          .map(
            ({ protocol, fromPort, peer, description }) => `${protocol} ${fromPort} from ${peer} ("${description}")`,
          ),
        next: 'Revoke these rules once you know that no other Service uses those ports.',
      },
    ];
  });
}

export function noticesOf(survey: Survey, { config, kube, sharedWith, vpcId }: Site, now: number): Finding[] {
  const notices = [
    ...survey.cases.flatMap(aboutCase),
    ...survey.objects.owners.flatMap((object) => foreignFinalizers(object, now - config.cleanup.stuckAfter)),
    ...rulesLeftBehind(survey, config.clusterTag),
  ];
  if (sharedWith.length > 0) {
    notices.push({
      kind: 'shared-cluster-tag',
      object: config.clusterTag,
      summary: 'Another cluster in the VPC uses the same cluster tag, so cleanup only observes.',
      evidence: sharedWith.map((name) => `cluster ${name} is in ${vpcId} too`),
      next: "Give each cluster's controller its own --cluster-name, and set clusterTag to match.",
    });
  }
  if (!kube && survey.stacks.length > 0) {
    notices.push({
      kind: 'cluster-deleted',
      object: config.arn,
      summary: 'EKS no longer knows the cluster, and it left resources behind.',
      evidence: [`stacks left in ${vpcId}: ${survey.stacks.length}`],
      next: `They count as ownerless. To clear them now, run: ${shell`ingress-warden sweep --cluster ${config.id}`}`,
    });
  }
  return notices;
}

/** One member that LBC cannot build keeps the whole group from finalizing. LBC says which in its Events. */
export async function whatBreaksGroup(
  { claims, terminating }: Case,
  { classes }: ClusterObjects,
  kube: Kube,
): Promise<string[]> {
  const members = [...claims.map(({ object }) => object), ...terminating];
  const classless = members.filter((member) => member.kind === 'Ingress' && lacksItsClass(member, classes));
  // They are only evidence, so the run goes on without them.
  const events = await kube
    .ingressEvents({ type: 'Warning' })
    .catch((error: unknown) => (error instanceof KubeError ? [] : Promise.reject(error)));
  const failures = members.flatMap((member) => {
    const [latest] = events
      .filter(({ uid, reason }) => uid === member.uid && reason.startsWith('Failed'))
      .sort((a, b) => b.at - a.at);
    return latest ? [`the controller says of ${labelOf(member)}: ${latest.message}`] : [];
  });
  const siblings = claims.slice(0, 5).map(({ object }) => labelOf(object));
  return [
    `live members: ${siblings.join(', ')}`,
    ...classless.map((member) => `${labelOf(member)} breaks the group: its IngressClass does not exist`),
    ...failures.slice(0, 5),
  ];
}
