import type { ServedGateway } from '../../../../controllers/discovery/gateways.js';
import type { Warning } from '../../../../controllers/warnings.js';
import { isCurrentWarning, latestWarning, readEventsOn } from '../../../../controllers/warnings.js';
import { isRouteKind } from '../../../../kube/model.js';
import type { PlannedScope } from '../../addresses/model.js';
import type { ClusterReads } from '../../cluster-reads.js';
import type { WorkAdapter, WorkContext, WorkList } from './adapter.js';
import { revisionKeyOf } from './adapter.js';
import { gatewayWork, isGatewayPending } from './gateway.js';
import { ingressWork } from './ingress.js';
import { routeWork } from './route.js';
import { serviceWork } from './service.js';

/** An adapter for each kind of object that a controller reconciles. */
const ADAPTERS: WorkAdapter[] = [ingressWork, serviceWork, gatewayWork, routeWork];

async function readGatewayWarnings({ events }: ClusterReads, gateways: ServedGateway[]): Promise<Map<string, Warning>> {
  const warnings = new Map<string, Warning>();
  for (const { gateway, controller } of gateways) {
    const profile = controller?.profile;
    if (!isGatewayPending(gateway) || !profile?.events.failed.length) continue;
    const warning = latestWarning(gateway, profile, await readEventsOn(events, gateway, profile));
    if (isCurrentWarning(warning)) warnings.set(gateway.uid, warning);
  }
  return warnings;
}

export interface AllWork extends WorkList {
  /** The kinds that are missing from the list. Without the Gateways, the routes are missing too. */
  unread?: 'gateways' | 'routes';
  /** What to remember for the next run. Not set while no Gateway or route waits. */
  waitingSince?: WorkContext['waitingSince'];
}

/** Returns the single work list from which every controller is diagnosed. */
export async function readWork(
  reads: ClusterReads,
  planned: PlannedScope[],
  waitingSince: AllWork['waitingSince'] = {},
): Promise<AllWork> {
  const served = (await reads.gatewayApi()).value?.served;
  const { value: gatewayWarnings } = served
    ? await reads.failedCalls.read(readGatewayWarnings(reads, [...served.values()]))
    : {};
  const { value: routes } = await reads.routes();
  const context: WorkContext = {
    reads,
    planned,
    waitingSince,
    now: reads.clock.now(),
    ...(served && gatewayWarnings
      ? { gateways: served, gatewayWarnings, routes: routes ?? [] }
      : { gateways: new Map(), gatewayWarnings: new Map(), routes: [] }),
  };
  const lists = ADAPTERS.map((adapter) => adapter(context));
  const objects = lists.flatMap((list) => list.objects);
  const waiting = objects.flatMap((object) =>
    object.work && (object.kind === 'Gateway' || isRouteKind(object.kind))
      ? [[revisionKeyOf(object), object.work.since] as const]
      : [],
  );
  const remembered = [...(gatewayWarnings && routes ? [] : Object.entries(waitingSince)), ...waiting];
  const ifGatewaysRead = routes ? undefined : 'routes';
  return {
    objects,
    waitingSince: remembered.length > 0 ? Object.fromEntries(remembered) : undefined,
    findings: lists.flatMap(({ findings }) => findings),
    unread: gatewayWarnings ? ifGatewaysRead : 'gateways',
  };
}
