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
   * The probe Ingress is created once and reused, since a new Ingress would reload the proxy. When this is not set,
   * each probe is a new Ingress.
   */
  isReused?: true;
  /** Gives the probe a host and a path. With `changing`, each probe has a different path. */
  route?: 'fixed' | 'changing';
  /** Names the probe's class in the annotation, so that IngressClassParams cannot put it into a live group. */
  byAnnotation?: true;
  /** The probe passes LBC's check of the group name, and then fails in a reconcile worker. */
  reachesWorker?: true;
  /**
   * What counts as an answer: a Warning with this reason, an address in the probe's emptied status, or the removal of a
   * dummy address from that status.
   */
  answer: { warning: string } | 'address' | 'dummy-removed';
}

export type ProbeSpecs = { kind: ProbeKind; light: ProbeSpec; deep?: ProbeSpec };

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
  const names = namesIn(probe.statusAddresses);
  if (answer === 'address') return names.length > 0;
  if (answer === 'dummy-removed') return !names.includes(DUMMY_ADDRESS.hostname);
  return events.some(({ uid, reason }) => uid === probe.uid && reason === answer.warning);
}
