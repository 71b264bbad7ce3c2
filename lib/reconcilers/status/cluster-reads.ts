import { memoize } from 'es-toolkit';
import type { ClusterConfig } from '../../config/model.js';
import type { Controller, ControllerMap } from '../../controllers/discovery/controller-map.js';
import type { KnownInstalls } from '../../controllers/discovery/install-cache.js';
import { readControllerMap, refreshInstalls } from '../../controllers/discovery/install-cache.js';
import type { LeaseReading } from '../../controllers/leases.js';
import { readLease } from '../../controllers/leases.js';
import { EventFinder } from '../../kube/events.js';
import type { KubeReader } from '../../kube/model.js';
import type { Clock } from '../../util/time.js';
import type { Outage } from './outage.js';
import { endOutage } from './outage.js';

/** What is known of a cluster as a whole, as plain data. */
export interface ClusterView {
  config: ClusterConfig;
  vpcId: string;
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
export interface ClusterReads extends ClusterView {
  kube: KubeReader;
  clock: Clock;
  events: EventFinder;
  leaseOf(controller: Controller): Promise<LeaseReading>;
  /** The calls that RBAC denied and that the run continued without, such as "list namespaces". */
  forbidden: Set<string>;
}

/** Discovers which controller serves which class. `before` is the state saved by the last run. */
export async function openClusterReads(
  connected: Pick<ClusterReads, 'config' | 'vpcId' | 'kube' | 'clock' | 'isSinglePass'>,
  before: { installs?: KnownInstalls; outage?: Outage },
): Promise<ClusterReads> {
  const { config, kube, clock } = connected;
  const classes = await kube.ingressClasses();
  const lease = memoize((id: string) => kube.lease(id));
  const installs = await refreshInstalls(kube, before.installs, lease, clock.now());
  const forbidden = new Set<string>();
  // Permission to list workloads is optional. Report it as missing only when a setting needs it.
  if (installs.forbidden && (config.status.discover || config.heal.mode === 'enforce'))
    forbidden.add(installs.forbidden);
  return {
    ...connected,
    installs,
    forbidden,
    map: await readControllerMap(kube, config.status, { installs: installs.found, classes }, forbidden),
    outage: endOutage(before.outage, clock.now()),
    events: new EventFinder(kube),
    leaseOf: memoize((controller: Controller) => readLease({ ...kube, lease }, controller), {
      getCacheKey: ({ key }) => key,
    }),
  };
}
