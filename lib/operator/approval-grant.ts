// The deployed warden carries out an approval, and the caller a sweep. If either may delete the load balancer but not
// remove the finalizer, the deletion stays stuck with its DNS name already lost.

import { isEqual, uniq, uniqWith } from 'es-toolkit';
import pMap from 'p-map';
import { KUBERNETES_GROUP, powersOf } from '../access/rbac.js';
import type { ClusterConfig } from '../config/model.js';
import type { ResourceAttributes } from '../kube/access-review.js';
import type { KubeReader } from '../kube/clients.js';
import { splitId } from '../kube/model.js';
import type { Proposal } from '../reconcilers/cleanup/report/proposals.js';
import type { Message } from '../util/message.js';
import { msg, wardenCommand } from '../util/message.js';
import { listSome } from '../util/text.js';
import type { WardenSession } from './caller.js';
import { withAccess } from './clusters/access.js';
import { CommandError } from './errors.js';
import type { Lookup } from './lookup.js';

const RESOURCES = {
  Ingress: { group: 'networking.k8s.io', resource: 'ingresses' },
  Service: { group: '', resource: 'services' },
  Gateway: { group: 'gateway.networking.k8s.io', resource: 'gateways' },
  TargetGroupBinding: { group: 'elbv2.k8s.aws', resource: 'targetgroupbindings' },
};

/** Returns the writes in the cluster that carrying out a proposal takes. */
export function clusterWritesOf({ releases, deletes }: Pick<Proposal, 'releases' | 'deletes'>): ResourceAttributes[] {
  const bindings = deletes.flatMap((label) => /^TargetGroupBinding (.*)/.exec(label)?.[1] ?? []).map(splitId);
  return [
    ...releases.map(({ object: { kind, namespace } }) => ({ ...RESOURCES[kind], verb: 'patch', namespace })),
    ...bindings.flatMap(({ namespace }) =>
      ['delete', 'patch'].map((verb) => ({ ...RESOURCES.TargetGroupBinding, verb, namespace })),
    ),
  ];
}

/** Returns the writes that RBAC denies the warden, or undefined if the caller may not ask. */
function readDeniedWrites(
  { connector }: WardenSession,
  config: ClusterConfig,
  writes: ResourceAttributes[],
): Promise<ResourceAttributes[] | undefined> {
  return withAccess(connector, config, async (access) => {
    const { isGroupAllowed } = await access.connectAsCaller();
    const answers = await pMap(writes, (write) => isGroupAllowed(KUBERNETES_GROUP, write), { concurrency: 8 });
    return answers.includes(undefined) ? undefined : writes.filter((_, index) => !answers[index]);
  });
}

const describeWrites = (writes: ResourceAttributes[]): string =>
  listSome(uniq(writes.map(({ verb, resource }) => `${verb} ${resource}`)));

const refusal = (writes: ResourceAttributes[], step: Message): CommandError =>
  new CommandError(
    msg`Nothing was approved, since the warden could not finish: its grant does not let it ${describeWrites(writes)}. ${step}`,
  );

/** Throws unless the warden may make the proposals' writes. A caller who cannot ask the cluster goes by the parameter. */
export async function requireGrantFor(
  warden: WardenSession,
  config: ClusterConfig,
  proposals: Proposal[],
  { storedPlan }: Lookup,
): Promise<void> {
  const writes = uniqWith(proposals.flatMap(clusterWritesOf), isEqual);
  if (writes.length === 0) return;
  const denied = storedPlan ? undefined : await readDeniedWrites(warden, config, writes);
  const isReadOnly = !powersOf(config).includes('cleanup');
  const grant = wardenCommand`cluster grant --cluster ${config.id}`;
  if (!denied && isReadOnly)
    throw refusal(
      writes,
      msg`That is how its parameter has it; you may not check the cluster's RBAC. Approve as an administrator of the cluster, or set status.mode to enforce and apply the grant that this command prints: ${grant}`,
    );
  if (denied?.length)
    throw refusal(
      denied,
      msg`Apply the grant that this command prints, and approve again: ${isReadOnly ? wardenCommand`cluster grant --cluster ${config.id} --allow-approvals` : grant}`,
    );
}

/** Throws unless the caller may make the proposals' writes. */
export async function requireCallerMayFinish(kube: KubeReader, proposals: Proposal[]): Promise<void> {
  const writes = uniqWith(proposals.flatMap(clusterWritesOf), isEqual);
  const answers = await pMap(writes, ({ group, ...write }) => kube.isAllowed({ apiGroup: group, ...write }), {
    concurrency: 8,
  });
  const denied = writes.filter((_, index) => !answers[index]);
  if (denied.length > 0)
    throw new CommandError(
      `Nothing was changed, since the sweep could not finish: RBAC does not let you ${describeWrites(denied)}. Pass a --profile that may.`,
    );
}
