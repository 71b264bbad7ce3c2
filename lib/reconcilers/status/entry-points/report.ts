import { isEqual, minBy, pick } from 'es-toolkit';
import type { LoadBalancer } from '../../../aws/model.js';
import type { ClusterConfig } from '../../../config/model.js';
import type { Controller, ControllerMap } from '../../../controllers/discovery/controller-map.js';
import type { EntryPointDownFacts } from '../../../findings/catalogue/entry-points.js';
import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import type { Subject } from '../../../findings/subject.js';
import { controllerSubject, objectSubject } from '../../../findings/subject.js';
import type { EntryPointFacts, EntryPointRecord, ProxyReading } from './model.js';
import type { Link } from './plan.js';
import { brokenLinkOf } from './plan.js';

/** An entry point as `scan`, `status` and `explain` show it. Part of their JSON output. */
export interface EntryPointSummary
  extends Pick<EntryPointRecord, 'address' | 'controller' | 'ingresses' | 'gateways' | 'hosts'> {
  /**
   * `failing`: a link is broken, but not yet for long enough to page. `pending`: the warden has never seen it up.
   * `stopped`: its proxy is scaled to zero or being deleted. `unchecked`: the warden cannot see its load balancer, or any link at all.
   */
  state: 'up' | 'failing' | 'down' | 'pending' | 'stopped' | 'unchecked';
  brokenLink?: Link;
  /** Only `state` is set for one that is `not-found` in the cluster's account. */
  loadBalancer?: { state: 'found' | 'deleted' | 'not-found'; arn?: string; name?: string; type?: LoadBalancer['type'] };
  /** The figures of the target group that has the fewest reachable targets. */
  targets?: { reachable: number; total: number };
  proxy?: Pick<ProxyReading, 'service' | 'state' | 'readyPods'>;
}

function stateOf(record: EntryPointRecord): EntryPointSummary['state'] {
  const { wasUp, proxy, targetGroups = [] } = record;
  const broken = brokenLinkOf(record);
  if (broken?.isDown) return 'down';
  if (proxy?.state === 'terminating' || proxy?.state === 'scaled-to-zero') return 'stopped';
  if (!broken) return wasUp && !record.notFound ? 'up' : 'unchecked';
  const hasWorked =
    broken.link === 'targets' ? targetGroups.some((group) => group.failure && group.wasReachable) : wasUp;
  return hasWorked ? 'failing' : 'pending';
}

function summarizeEntryPoint(record: EntryPointRecord): EntryPointSummary {
  const { loadBalancer, notFound, proxy, targetGroups = [] } = record;
  const worst =
    proxy?.state === 'serving' && !loadBalancer?.failure
      ? minBy(targetGroups, ({ reachable }) => reachable)
      : undefined;
  return {
    ...pick(record, ['address', 'controller', 'ingresses', 'gateways', 'hosts']),
    state: stateOf(record),
    brokenLink: brokenLinkOf(record)?.link,
    loadBalancer: loadBalancer
      ? {
          state: loadBalancer.failure ? 'deleted' : 'found',
          arn: loadBalancer.id,
          ...pick(loadBalancer, ['name', 'type']),
        }
      : notFound && { state: 'not-found' },
    targets: worst && { reachable: worst.reachable, total: worst.targets },
    proxy: proxy && pick(proxy, ['service', 'state', 'readyPods']),
  };
}

const isPublished = ({ ingresses, gateways }: EntryPointRecord): boolean => ingresses + gateways > 0;

export const summarizeEntryPoints = (records: EntryPointRecord[]): EntryPointSummary[] =>
  records.filter(isPublished).map(summarizeEntryPoint);

export interface CheckedEntryPoint {
  facts: EntryPointFacts;
  record: EntryPointRecord;
}

export function entryPointFinding({ facts, record }: CheckedEntryPoint, cluster: ClusterConfig): Finding | undefined {
  const {
    address,
    hosts,
    objects: [first, ...others],
  } = facts;
  const { loadBalancer, proxy, targetGroups = [] } = record;
  const broken = brokenLinkOf(record);
  if (!broken?.isDown || !first) return undefined;
  const common = {
    ...{ cluster, address, hosts, since: broken.since },
    objects: [first, ...others],
    proxy: proxy && {
      id: proxy.service,
      service: facts.proxy?.object ?? facts.service,
      isDeleted: proxy.state === 'service-deleted',
    },
  } satisfies Partial<EntryPointDownFacts>;
  if (broken.link === 'load-balancer' && loadBalancer)
    return findingOf('entry-point-down', { ...common, lostLoadBalancer: loadBalancer });
  const unreachable = broken.link === 'targets' ? targetGroups.find(({ failure }) => failure?.isDown) : undefined;
  return findingOf('entry-point-down', { ...common, unreachable });
}

/** The objects and classes whose own findings would only repeat that their load balancer is gone. */
export function subjectsBehindLoss({ facts, record }: CheckedEntryPoint, map: ControllerMap): Subject[] {
  if (!record.wasUp || brokenLinkOf(record)?.link !== 'load-balancer' || facts.objects.length === 0) return [];
  const classes = [...map.classes].filter(([, entries]) =>
    entries.some(({ config }) => record.proxy && config.publishService === record.proxy.service),
  );
  return [...facts.objects.map(objectSubject), ...classes.map(([name]) => controllerSubject(name))];
}

/**
 * Returns the controllers that run in the pods of a failing proxy. Such a controller loses its leader with those pods,
 * and only the entry point pages for that.
 */
export function controllersInFailingProxy({ record }: CheckedEntryPoint, map: ControllerMap): Subject[] {
  const { proxy, wasUp } = record;
  if (!(wasUp && proxy?.hasServed && proxy.failure && isPublished(record))) return [];
  const runsInProxy = ({ install, classConfig }: Controller): boolean =>
    install
      ? install.carriesTraffic && isEqual(install.publishes, { type: 'service', id: proxy.service })
      : classConfig?.publishService === proxy.service;
  return map.controllers.filter(runsInProxy).map(({ key }) => controllerSubject(key));
}
