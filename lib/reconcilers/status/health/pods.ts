import type { KubeReader } from '../../../kube/clients.js';
import { tryRead } from '../../../kube/failed-calls.js';
import type { Pod, PodFailure, Workload } from '../../../kube/workload-model.js';
import type { Diagnosis } from './model.js';

/** Returns the pods that a workload owns. Pods of other workloads may have the same labels. */
export async function readOwnPods(kube: KubeReader, workload: Workload): Promise<Pod[]> {
  const owners = workload.kind === 'Deployment' ? await kube.replicaSetsOf(workload) : [workload.uid];
  return (await kube.podsMatchingLabels(workload)).filter(({ ownerUid = '' }) => owners.includes(ownerUid));
}

export const podFailureIn = (pods: Pod[]): PodFailure | undefined =>
  pods.find(({ failure, terminating }) => failure && !terminating)?.failure;

/**
 * Returns why the pods of a controller with no leader do not run. Reading pods takes the healing Role, which is
 * optional, so a failed read only leaves the finding without this detail.
 */
export async function readPodFailure(
  kube: KubeReader,
  { controller: { install }, leadership }: Diagnosis,
): Promise<PodFailure | undefined> {
  if (!install || leadership !== 'no-leader') return undefined;
  const { value: pods = [] } = await tryRead(
    kube.workload(install.workload).then((workload) => workload && readOwnPods(kube, workload)),
  );
  return podFailureIn(pods);
}

/** Returns the names of the pods behind a Service, whether or not they are Ready. */
export const podsBehind = async (kube: KubeReader, serviceId: string): Promise<string[]> =>
  ((await kube.endpoints(serviceId)) ?? []).flatMap(({ pod }) => pod ?? []);
