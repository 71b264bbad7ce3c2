import { memoize, once } from 'es-toolkit';
import type { ClusterConfig } from '../../config/model.js';
import type { Controller, ControllerMap } from '../../controllers/discovery/controller-map.js';
import type { KnownInstalls } from '../../controllers/discovery/install-cache.js';
import { areWorkloadsPrivate, readControllerMap, refreshInstalls } from '../../controllers/discovery/install-cache.js';
import type { LeaseReading } from '../../controllers/leases.js';
import { comparedWith, readLease, readLeaseAgain } from '../../controllers/leases.js';
import type { KubeReader } from '../../kube/clients.js';
import { EventFinder } from '../../kube/events.js';
import { FailedCalls } from '../../kube/failed-calls.js';
import type { Service } from '../../kube/model.js';
import type { Table } from '../../store/table.js';
import type { Clock } from '../../util/time.js';
import type { GatewayReads } from './gateway-reads.js';
import { openGatewayReads } from './gateway-reads.js';
import type { HealthState } from './health/state.js';
import type { Outage } from './outage.js';
import { endOutage } from './outage.js';

/** What is known of a cluster as a whole, as plain data. */
export interface ClusterView {
  config: ClusterConfig;
  vpcId: string;
  /** How long the cluster keeps Events, if EKS says. */
  eventTtl?: number;
  installs: KnownInstalls;
  map: ControllerMap;
  /** The most recent API server outage. */
  outage?: Outage;
  /**
   * True when no later run will follow, as in a scan. An object's wait then counts from its last change, not from when
   * the warden first saw it.
   */
  isSinglePass: boolean;
}

/** The reads that address repair and the health check share. Each is lazy, and cached for the run. */
export interface ClusterReads extends ClusterView, GatewayReads {
  kube: KubeReader;
  table: Table;
  clock: Clock;
  events: EventFinder;
  leaseOf(controller: Controller): Promise<LeaseReading>;
  loadBalancerServices(): Promise<Service[]>;

  failedCalls: FailedCalls;
}

/** Discovers which controller serves which class. `before` is the state saved by the last run. */
export async function openClusterReads(
  connected: Pick<ClusterReads, 'config' | 'vpcId' | 'eventTtl' | 'kube' | 'table' | 'clock' | 'isSinglePass'>,
  before: Partial<Pick<HealthState, 'installs' | 'outage' | 'controllers'>>,
  { isDryRun }: { isDryRun?: boolean } = {},
): Promise<ClusterReads> {
  const { config, kube, clock } = connected;
  const classes = await kube.ingressClasses();
  const lease = memoize((id: string) => kube.lease(id));
  const installs = await refreshInstalls(kube, before.installs, lease, clock.now());
  const failedCalls = new FailedCalls();
  // A cluster may keep its workloads private. That is reported only when a setting needs them.
  const needsWorkloads = config.status.discover || config.heal.mode === 'enforce';
  if (installs.unread && (needsWorkloads || !areWorkloadsPrivate(installs))) failedCalls.all.push(installs.unread);
  async function leaseOf(controller: Controller): Promise<LeaseReading> {
    const earlier = before.controllers?.[controller.key]?.leaseSighting;
    const reading = comparedWith(await readLease({ ...kube, lease }, controller), earlier, clock.now());
    const suspect = isDryRun && reading.isExpiryUnproven ? reading.lease : undefined;
    return suspect ? readLeaseAgain(kube, controller, suspect, clock) : reading;
  }
  const map = await readControllerMap(kube, config.status, { installs: installs.found, classes }, failedCalls);
  return {
    ...connected,
    installs,
    failedCalls,
    map,
    outage: endOutage(before.outage, clock.now()),
    events: new EventFinder(kube),
    loadBalancerServices: once(() => kube.loadBalancerServices()),
    ...openGatewayReads(kube, map, installs, failedCalls),
    leaseOf: memoize(leaseOf, { getCacheKey: ({ key }) => key }),
  };
}
