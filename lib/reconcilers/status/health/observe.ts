import { uniq } from 'es-toolkit';
import pMap from 'p-map';
import type { Controller } from '../../../controllers/discovery/controller-map.js';
import { assumedController, wasRunBy } from '../../../controllers/discovery/controller-map.js';
import type { ControllerScope } from '../../../controllers/discovery/scope.js';
import { hostOf } from '../../../controllers/leases.js';
import { PROFILES } from '../../../controllers/profiles/index.js';
import type { ControllerLease, KubeEvent, Probe } from '../../../kube/model.js';
import { splitId } from '../../../kube/model.js';
import { indexBy } from '../../../util/collections.js';
import type { ClusterReads } from '../cluster-reads.js';
import { readProbe } from '../probes/observe.js';
import { NO_PROBES } from '../probes/record.js';
import { probingOf } from '../probes/target.js';
import { unexplainedWork } from './activity.js';
import { readFailures, readReloadFailure } from './failures.js';
import type { ControllerHistory } from './history.js';
import type { ControllerFacts, ServedObject } from './model.js';
import { podsBehind } from './pods.js';
import type { HealthState } from './state.js';
import { historyOf } from './state.js';
import { readTakenOver } from './taken-over.js';

async function readLeaderEvents(
  { events }: ClusterReads,
  { profile }: Controller,
  objects: ServedObject[],
): Promise<KubeEvent[]> {
  const { fromLeader = [], failed = [] } = profile?.events ?? {};
  if (fromLeader.length === 0) return [];
  const found = await events.all([
    ...uniq(objects.map(({ kind }) => kind)).map((kind) => ({ type: 'Warning' as const, kind })),
    ...fromLeader.filter((reason) => !failed.includes(reason)).map((reason) => ({ reason })),
  ]);
  const uids = new Set(objects.map(({ uid }) => uid));
  return found.filter(({ uid, reason }) => uids.has(uid) && fromLeader.includes(reason));
}

async function readHoldersClass(
  { kube, map }: ClusterReads,
  { key }: Controller,
  lease: ControllerLease,
): Promise<ControllerScope | undefined> {
  const serving: ControllerScope[] = [];
  for (const other of map.controllers) {
    const service = other.classConfig?.publishService;
    if (!service || splitId(service).namespace !== splitId(lease.id).namespace) continue;
    const pods = await podsBehind(kube, service);
    if (pods.includes(hostOf(lease.holder))) serving.push(other.key);
  }
  return serving.includes(key) ? undefined : serving[0];
}

async function observeController(
  reads: ClusterReads,
  controller: Controller,
  objects: ServedObject[],
  history: ControllerHistory,
  probes: Probe[],
): Promise<ControllerFacts> {
  const { probes: record = NO_PROBES, missedWork, reloadFailure: known } = history;
  const takenOver = await readTakenOver(reads, history, objects);
  const reading = await reads.leaseOf(controller);
  if (reading.unread) reads.failedCalls.all.push(reading.unread);
  const probing = await probingOf(controller, reads);
  async function readActivity(): Promise<
    Pick<ControllerFacts, 'probeReading' | 'reloadFailure' | 'holdersClass' | 'events'>
  > {
    const probeReading = await readProbe(reads.kube, probing, record, probes);
    const reloadFailure = await readReloadFailure(reads, controller, objects, known);
    const failures = await readFailures(reads, controller, objects);
    const mayBeStalled =
      unexplainedWork(objects, failures).length > 0 ||
      missedWork !== undefined ||
      takenOver.length > 0 ||
      probeReading === 'unanswered';
    const fromLeader = mayBeStalled ? await readLeaderEvents(reads, controller, objects) : [];
    const holdersClass =
      mayBeStalled && reading.lease ? await readHoldersClass(reads, controller, reading.lease) : undefined;
    return { probeReading, reloadFailure, holdersClass, events: { value: { failures, fromLeader } } };
  }
  const activity = await reads.failedCalls.read(readActivity());
  const facts = { controller, objects, reading, probing, takenOver };
  return activity.unread
    ? { ...facts, probeReading: 'lost', reloadFailure: known, events: activity }
    : { ...facts, ...activity.value };
}

/**
 * Returns the controllers to diagnose: every install and class, plus any controller with no known workload that an
 * object depends on or that has missed work.
 */
function controllersToDiagnose(
  { map, installs }: ClusterReads,
  objects: ServedObject[],
  { controllers }: HealthState,
): Controller[] {
  // Cleanup may have finished deleting a controller's last object. The controller is still suspect after that.
  const suspects = PROFILES.map(assumedController).filter(
    ({ key }) => controllers[key]?.missedWork ?? controllers[key]?.waitingDeletions,
  );
  const all = [...suspects, ...objects.map(({ controller }) => controller), ...map.controllers];
  // A controller with no pods has no leader to diagnose. See absent-controllers.ts.
  const isAbsent = (controller: Controller): boolean =>
    controller.install
      ? controller.install.scaledToZero
      : installs.gone.some(({ install }) => wasRunBy(install, controller, map));
  return [...new Map(all.map((controller) => [controller.key, controller])).values()].filter(
    (controller) => !isAbsent(controller),
  );
}

/**
 * Reads the facts about each controller. Skips a controller with objects in `unseenScopes`, since its work is unknown.
 */
export function observeControllers(
  reads: ClusterReads,
  objects: ServedObject[],
  { unseenScopes, probes }: { unseenScopes: ControllerScope[]; probes: Probe[] },
  state: HealthState,
): Promise<ControllerFacts[]> {
  const objectsOf = indexBy(objects, ({ controller }) => [controller.key]);
  const isSeen = (controller: Controller): boolean =>
    !reads.map.scopesOf(controller).some((scope) => unseenScopes.includes(scope));
  return pMap(
    controllersToDiagnose(reads, objects, state).filter(isSeen),
    (controller) =>
      observeController(
        reads,
        controller,
        objectsOf.get(controller.key) ?? [],
        historyOf(state, controller.key),
        probes,
      ),
    { concurrency: 4 },
  );
}
