import { memoize } from 'es-toolkit';
import type { ClusterConfig } from '../../config/model.js';
import type { Controller, ControllerMap } from '../../controllers/discovery/controller-map.js';
import type { KnownInstalls } from '../../controllers/discovery/known-installs.js';
import { readControllerMap, refreshInstalls } from '../../controllers/discovery/known-installs.js';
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
  /** The last time that the API server was away. */
  outage?: Outage;
  /** No later run will follow, as in a scan. So an object has waited since it changed, and not since it was first seen. */
  looksOnce: boolean;
}

/** The reads that status and health share. Each happens once a run, and only if something asks for it. */
export interface ClusterReads extends ClusterView {
  kube: KubeReader;
  clock: Clock;
  events: EventFinder;
  leaseOf(controller: Controller): Promise<LeaseReading>;
  /** The calls that RBAC refused and that the run did without, such as "list namespaces". */
  forbidden: Set<string>;
}

/** Finds out who serves what. `before` is what the last run knew. */
export async function openClusterReads(
  connected: Pick<ClusterReads, 'config' | 'vpcId' | 'kube' | 'clock' | 'looksOnce'>,
  before: { installs?: KnownInstalls; outage?: Outage },
): Promise<ClusterReads> {
  const { config, kube, clock } = connected;
  const classes = await kube.ingressClasses();
  const lease = memoize((id: string) => kube.lease(id));
  const installs = await refreshInstalls(kube, before.installs, lease, clock.now());
  const forbidden = new Set<string>();
  // A cluster may choose not to show its workloads. That is a missing permission only for the settings that need them.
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
