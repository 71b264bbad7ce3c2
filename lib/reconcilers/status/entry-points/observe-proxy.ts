import { areWorkloadsPrivate } from '../../../controllers/discovery/install-cache.js';
import type { KubeReader } from '../../../kube/clients.js';
import type { Service } from '../../../kube/model.js';
import { idOf } from '../../../kube/model.js';
import type { Workload } from '../../../kube/workload-model.js';
import { matchesSelector } from '../../../kube/workload-model.js';
import { collect } from '../../../util/collections.js';
import type { ClusterReads } from '../cluster-reads.js';
import type { EntryPointFacts, EntryPointRecord, ProxyReading } from './model.js';

/** True when the operator has scaled every workload behind a Service to zero. A selector that matches none is a fault. */
async function isScaledToZero(kube: KubeReader, { namespace, selector }: Service): Promise<boolean> {
  const isSelected = ({ podLabels }: Workload): boolean => matchesSelector({ matchLabels: selector }, podLabels);
  const workloads = await collect(kube.workloads(namespace), (page) => page.filter(isSelected));
  return workloads.length > 0 && workloads.every(({ replicas }) => replicas === 0);
}

async function readState(
  { kube, installs }: ClusterReads,
  service: Service,
  before: EntryPointRecord['proxy'],
): Promise<Pick<ProxyReading, 'state' | 'readyPods'>> {
  const endpoints = await kube.endpoints(idOf(service));
  const readyPods = (endpoints ?? []).filter(({ isServing }) => isServing).length;
  if (readyPods > 0) return { state: 'serving', readyPods };
  if (endpoints?.some(({ isTerminating }) => !isTerminating)) return { state: 'no-ready-pod', readyPods };
  // With no pod at all, only the workloads show whether there should be one.
  if ((!endpoints && !before?.hasServed) || areWorkloadsPrivate(installs)) return { state: 'unknown', readyPods };
  return { state: (await isScaledToZero(kube, service)) ? 'scaled-to-zero' : 'no-ready-pod', readyPods };
}

/** Reads the proxy behind an address. A Service that has stopped publishing the address is still its proxy. */
export async function readProxy(
  reads: ClusterReads,
  { service: publishing, before }: EntryPointFacts,
): Promise<ProxyReading | undefined> {
  const id = publishing ? idOf(publishing) : before?.proxy?.service;
  if (id === undefined) return undefined;
  const object = publishing ?? (await reads.kube.service(id));
  if (!object) return { service: id, state: 'service-deleted', readyPods: 0 };
  if (object.terminatingSince !== undefined) return { service: id, object, state: 'terminating', readyPods: 0 };
  return { service: id, object, ...(await readState(reads, object, before?.proxy)) };
}
