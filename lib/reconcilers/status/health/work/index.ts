import type { Owner } from '../../../../kube/model.js';
import type { WorkAdapter, WorkContext, WorkList } from './adapter.js';
import { gatewayWork } from './gateway.js';
import { ingressWork } from './ingress.js';
import { serviceWork } from './service.js';

/** An adapter for each kind of object that a controller reconciles. */
const ADAPTERS: Record<ServedKind, WorkAdapter> = { Ingress: ingressWork, Service: serviceWork, Gateway: gatewayWork };

type ServedKind = Owner['kind'];

/** Returns the single work list from which every controller is diagnosed, and the kinds that are missing from it. */
export async function readWork(context: WorkContext): Promise<WorkList & { unreadKinds: ServedKind[] }> {
  const lists: WorkList[] = [];
  const unreadKinds: ServedKind[] = [];
  for (const kind of Object.keys(ADAPTERS) as ServedKind[]) {
    const { value } = await context.reads.failedCalls.read(Promise.resolve(ADAPTERS[kind](context)));
    if (value) lists.push(value);
    else unreadKinds.push(kind);
  }
  return {
    objects: lists.flatMap(({ objects }) => objects),
    findings: lists.flatMap(({ findings }) => findings),
    unreadKinds,
  };
}
