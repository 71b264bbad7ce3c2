import type { KubeEvent, Probe } from '../../kube/model.js';
import { namesIn } from '../../kube/model.js';
import type { ProbeKind } from '../../kube/probe-model.js';
import { PROBE_HOST } from '../../kube/probe-model.js';

// What all probes have in common. Each profile says how its controller answers a probe.

/**
 * A light probe shows that the leader receives watch events. A deep probe also needs a free reconcile worker, or a real
 * config push.
 */
export type ProbeDepth = 'light' | 'deep';

export interface ProbeSpec {
  /**
   * The probe is created once and reused, since a new object would reload the proxy. When this is not set, each probe is a new object.
   */
  isReused?: true;
  /** Gives the probe a path and, if it is an Ingress, a host. With `changing`, each probe has a different path. */
  route?: 'fixed' | 'changing';
  /** Names the probe's class in the annotation, so that IngressClassParams cannot put it into a live group. */
  byAnnotation?: true;
  /** The probe passes LBC's check of the group name, and then fails in a reconcile worker. */
  reachesWorker?: true;
  /**
   * What counts as an answer: a Warning with this reason, an address in the probe's emptied status, the removal of a
   * dummy address from that status, or a condition for the probe's generation.
   */
  answer: { warning: string } | 'address' | 'dummy-removed' | 'condition';
}

export type ProbeSpecs = { kind: ProbeKind } & (
  | { light: ProbeSpec; deep?: ProbeSpec }
  | { light?: undefined; deep: ProbeSpec }
);

export const lightestOf = (specs: ProbeSpecs): ProbeSpec => (specs.light ? specs.light : specs.deep);

/** Only the path changes. Envoy Gateway keeps an entry for each listener that a route has named, and has room for 32. */
export const ROUTE_PROBE: ProbeSpec = { isReused: true, route: 'changing', answer: 'condition' };

const INVALID_GROUP = { 'alb.ingress.kubernetes.io/group.name': 'INGRESS_WARDEN_PROBE' };
const NO_LISTENER = { 'alb.ingress.kubernetes.io/listen-ports': '[]' };

/** external-dns skips an object that names another controller. Both of its annotation prefixes are covered. */
const NO_DNS = {
  'external-dns.alpha.kubernetes.io/controller': 'none',
  'external-dns.kubernetes.io/controller': 'none',
};

/**
 * Every probe, whichever controller it is for, has one of the two annotations that stop LBC from creating anything in
 * AWS.
 */
export const PROBE_ANNOTATIONS = {
  fixed: { ...NO_DNS, ...INVALID_GROUP, ...NO_LISTENER },
  oneOf: Object.keys({ ...INVALID_GROUP, ...NO_LISTENER }),
};

export const annotationsFor = ({ reachesWorker }: Pick<ProbeSpec, 'reachesWorker'>): Record<string, string> => ({
  ...NO_DNS,
  ...(reachesWorker ? NO_LISTENER : INVALID_GROUP),
});

export const DUMMY_ADDRESS = { hostname: PROBE_HOST };

export function isAnswered({ answer }: ProbeSpec, probe: Probe, events: KubeEvent[]): boolean {
  if (answer === 'condition')
    return probe.kind === 'HTTPRoute' && probe.answers.some(({ generation = 0 }) => generation >= probe.generation);
  const names = namesIn(probe.statusAddresses);
  if (answer === 'address') return names.length > 0;
  if (answer === 'dummy-removed') return !names.includes(DUMMY_ADDRESS.hostname);
  return events.some(({ uid, reason }) => uid === probe.uid && reason === answer.warning);
}
