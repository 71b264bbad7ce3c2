import pMap from 'p-map';
import type { WorkAdapter, WorkContext, WorkList } from './adapter.js';
import { gatewayWork } from './gateway.js';
import { ingressWork } from './ingress.js';
import { serviceWork } from './service.js';

/** An adapter for each kind of object that a controller reconciles. */
const ADAPTERS: WorkAdapter[] = [ingressWork, serviceWork, gatewayWork];

/** Returns the single work list from which every controller is diagnosed. */
export async function readWork(context: WorkContext): Promise<WorkList> {
  const lists = await pMap(ADAPTERS, (adapter) => adapter(context), { concurrency: 1 });
  return { objects: lists.flatMap(({ objects }) => objects), findings: lists.flatMap(({ findings }) => findings) };
}
