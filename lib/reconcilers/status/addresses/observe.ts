import { compact, memoize, once, partition, uniq } from 'es-toolkit';
import type { CloudReader, Listener, LoadBalancer } from '../../../aws/model.js';
import { areInstallsUnread } from '../../../controllers/discovery/install-cache.js';
import { stillPublishes } from '../../../controllers/discovery/installs.js';
import type { ControllerScope } from '../../../controllers/discovery/scope.js';
import { LBC_SCOPE } from '../../../controllers/discovery/scope.js';
import { scopeOf } from '../../../controllers/discovery/serving.js';
import { isExpired } from '../../../controllers/leases.js';
import { isLbcGateway, stacksWithFinalizerOn } from '../../../controllers/profiles/lbc/objects.js';
import type { Install } from '../../../controllers/profiles/profile.js';
import { readEventsOn } from '../../../controllers/warnings.js';
import type { Ingress, Probe, Service } from '../../../kube/model.js';
import { idOf, isIgnored, namesIn } from '../../../kube/model.js';
import { collect, indexBy } from '../../../util/collections.js';
import type { Read } from '../../../util/read.js';
import { withCachedTags, withConfirmedTags } from '../../run/elb-index.js';
import type { ClusterReads } from '../cluster-reads.js';
import type { ElbReads } from '../elb-reads.js';
import { hasAddress } from './drift.js';
import { areStillThere, needsConfirming, ownLoadBalancersIn } from './load-balancers.js';
import type { Publishers, RepairDetails, StatusInput } from './model.js';
import type { DriftingObject } from './planner.js';
import { dueAmong, findDrift } from './planner.js';
import { publicNamesOf } from './sources/address-source.js';
import { matchesKnownAlb, stackOf } from './sources/alb.js';
import { rateSources } from './sources/class.js';
import type { ScopeState } from './state.js';

/** The cluster's Ingresses, and the reads that its scopes share. */
export interface StatusReads {
  clusterReads: ClusterReads;
  cloud: CloudReader;
  elb: ElbReads;
  /** How long the whole run may take. */
  runTime: number;
  /** The Ingresses of every class, without the probes. */
  all: Ingress[];
  probes: Probe[];
  ingresses: Map<ControllerScope, Ingress[]>;
  publishers(): Promise<Publishers>;
  listenersOf(loadBalancer: LoadBalancer): Promise<Listener[]>;
  stillPublishes(install: Install): Promise<Read<boolean>>;
}

async function readPublishers({ kube, map }: ClusterReads): Promise<Publishers> {
  const sources = [...map.classes.values()].flat().map(({ config }) => config.publishService);
  const publishers: Publishers = { byName: new Map(), ids: new Set() };
  for await (const page of kube.services()) {
    for (const service of page) {
      const id = idOf(service);
      publishers.ids.add(id);
      // An ExternalName Service only points at a name, so it does not show that another controller serves that name.
      if (service.type === 'ExternalName' && !sources.includes(id)) continue;
      for (const name of publicNamesOf(service))
        publishers.byName.set(name, [...(publishers.byName.get(name) ?? []), id]);
    }
  }
  return publishers;
}

/** Lists the Ingresses once for all scopes. */
export async function listIngresses(
  clusterReads: ClusterReads,
  { cloud, elb, runTime }: Pick<StatusReads, 'cloud' | 'elb' | 'runTime'>,
): Promise<StatusReads> {
  const { kube, map, failedCalls } = clusterReads;
  const [probes, all] = partition(await collect(kube.ingresses(), (page) => page), ({ isProbe }) => isProbe === true);
  return {
    clusterReads,
    cloud,
    elb,
    runTime,
    all,
    probes,
    ingresses: indexBy(all, (ingress) => compact([scopeOf(ingress, map)])),
    publishers: once(() => readPublishers(clusterReads)),
    listenersOf: memoize((loadBalancer: LoadBalancer) => cloud.listeners(loadBalancer), {
      getCacheKey: ({ id }) => id,
    }),
    stillPublishes: memoize((install: Install) => failedCalls.read(stillPublishes(kube, install))),
  };
}

async function readPublishedServices(
  { kube, map }: ClusterReads,
  scope: ControllerScope,
): Promise<Map<string, Service>> {
  const services: Service[] = [];
  for (const id of compact((map.classes.get(scope) ?? []).map(({ config }) => config.publishService)))
    services.push(...compact([await kube.service(id)]));
  return new Map(services.map((service) => [idOf(service), service]));
}

/** ELB is listed only if the ALBs that the last run found no longer explain every status. */
async function needsLoadBalancers(
  { elb, clusterReads }: StatusReads,
  ingresses: Ingress[],
  state: ScopeState,
): Promise<boolean> {
  const built = ingresses.filter((ingress) => !isIgnored(ingress) && stacksWithFinalizerOn(ingress).length > 0);
  if (built.length === 0) return false;
  if (!built.every((ingress) => matchesKnownAlb(ingress, state))) return true;
  return !areStillThere(await elb.recheck(), state.albs, clusterReads.config.clusterTag);
}

async function readLeaderless(
  { leaseOf }: ClusterReads,
  drifting: DriftingObject[],
  now: number,
): Promise<Set<ControllerScope>> {
  const leaderless = new Set<ControllerScope>();
  for (const controller of new Set(compact(drifting.map(({ served }) => served.controller))))
    if (isExpired((await leaseOf(controller)).lease, now)) leaderless.add(controller.key);
  return leaderless;
}

/**
 * Reads the details of each repair that is due. ELB calls are rate-limited, so reading many ALBs' rules is slow. Stops
 * after a third of the run's time, to leave time for the writes.
 */
async function readDetails(
  reads: StatusReads,
  due: DriftingObject[],
  { state, hasUnreadInput: wasUnread }: StatusInput,
): Promise<Pick<StatusInput, 'details' | 'hasUnreadInput'>> {
  const { clock, events } = reads.clusterReads;
  const stopAt = clock.now() + reads.runTime / 3;
  const details = new Map<string, RepairDetails>();
  let hasUnreadInput = wasUnread;
  for (const { object, served } of due) {
    if (clock.now() > stopAt) break;
    const { profile, install } = served.controller ?? {};
    const isUnchanged = install && hasAddress(object) ? await reads.stillPublishes(install) : { value: true };
    hasUnreadInput ||= isUnchanged.value === undefined;
    details.set(object.uid, {
      events: await readEventsOn(events, object, profile, state.drift[object.uid]?.warning),
      listeners: served.loadBalancer && object.kind !== 'Gateway' ? await reads.listenersOf(served.loadBalancer) : [],
      installChanged: isUnchanged.value === false,
    });
  }
  return { details, hasUnreadInput };
}

const stackIdsOf = (due: DriftingObject[]): string[] =>
  due.flatMap(({ object, served }) => {
    if (object.kind === 'Service') return `service:${idOf(object)}`;
    if (object.kind === 'Gateway') return isLbcGateway(object) ? `gateway:${idOf(object)}` : [];
    return served.by === 'alb' && stackOf(object) ? `ingress:${stackOf(object)}` : [];
  });

/** The addresses that these repairs would take from a Service or a class, and not from ELB itself. */
const proxyAddressesOf = (due: DriftingObject[]): string[] =>
  uniq(
    due.flatMap(({ served: { by, source, proxyService } }) => {
      if (proxyService) return publicNamesOf(proxyService);
      return by === 'class' ? namesIn(source?.addresses ?? []) : [];
    }),
  );

/** Reads the input for one scope's plan. More drift means more reads. */
export async function observeScope(
  reads: StatusReads,
  scope: ControllerScope,
  state: ScopeState,
): Promise<StatusInput> {
  const { clusterReads, cloud } = reads;
  const { config, vpcId, installs, map, outage, isSinglePass, clock } = clusterReads;
  const ingresses = reads.ingresses.get(scope) ?? [];
  const readIndex = once(async () => withCachedTags(await reads.elb.list(), await cloud.tagIndex('loadbalancer')));
  const gateways = scope === LBC_SCOPE ? (await clusterReads.gatewayApi()).value?.served : undefined;
  const input: StatusInput = {
    ...{ config, vpcId, installs, map, outage, isSinglePass, scope, state },
    objects:
      scope === LBC_SCOPE
        ? [
            ...ingresses,
            ...(await clusterReads.loadBalancerServices()),
            ...[...(gateways?.values() ?? [])].map(({ gateway }) => gateway),
          ]
        : ingresses,
    gateways,
    services: await readPublishedServices(clusterReads, scope),
    loadBalancers:
      scope === LBC_SCOPE && (await needsLoadBalancers(reads, ingresses, state))
        ? ownLoadBalancersIn(await readIndex(), config.clusterTag)
        : undefined,
    sources: new Map(),
    leaderless: new Set(),
    details: new Map(),
    goneNames: [],
    hasUnreadInput: areInstallsUnread(installs) || map.hasUnreadNamespaces(scope),
    now: clock.now(),
  };

  input.sources = rateSources(input);
  let { drifting } = findDrift(input);
  input.leaderless = await readLeaderless(clusterReads, drifting, input.now);
  const stackIds = new Set(stackIdsOf(dueAmong(drifting, input)));
  if (stackIds.size > 0) {
    const index = await withConfirmedTags(await readIndex(), cloud, (resource) => needsConfirming(resource, stackIds));
    input.loadBalancers = ownLoadBalancersIn(index, config.clusterTag);
    ({ drifting } = findDrift(input));
  }
  if (drifting.some(({ object }) => hasAddress(object))) input.publishers = await reads.publishers();
  const due = dueAmong(drifting, input);
  const gone = await reads.elb.goneAmong(proxyAddressesOf(due));
  input.goneNames = gone.value ?? [];
  input.hasUnreadInput ||= gone.unread !== undefined;
  return { ...input, ...(await readDetails(reads, due, input)) };
}
