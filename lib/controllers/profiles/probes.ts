import type { Ingress, KubeEvent } from '../../kube/model.js';
import { namesIn } from '../../kube/model.js';
import { PROBE_HOST } from '../../kube/probe-model.js';

// What each controller answers is in its profile. This is what all probes have in common.

/** A light probe shows that the leader hears its watches. A deep one also takes a free worker, or a real push. */
export type ProbeDepth = 'light' | 'deep';

export interface ProbeKind {
  /** It is made once and sent again and again, since a new Ingress would reload the proxy. Otherwise each is new. */
  isKept?: true;
  /** It has a host and a path. With `changing`, each probe has another path. */
  route?: 'fixed' | 'changing';
  /** Its class is named by the annotation, which keeps IngressClassParams from putting it into a live group. */
  byAnnotation?: true;
  /** It gets past LBC's check of its group, and fails in a worker. */
  reachesWorker?: true;
  /** The answer: a Warning of this reason, an address in its emptied status, or the removal of a dummy address. */
  answer: { warning: string } | 'address' | 'dummy-removed';
}

export type ProbeKinds = { light: ProbeKind; deep?: ProbeKind };

const INVALID_GROUP = { 'alb.ingress.kubernetes.io/group.name': 'INGRESS_WARDEN_PROBE' };
const NO_LISTENER = { 'alb.ingress.kubernetes.io/listen-ports': '[]' };

/** external-dns passes over an object that names another controller. It has had two prefixes. */
const NO_DNS = {
  'external-dns.alpha.kubernetes.io/controller': 'none',
  'external-dns.kubernetes.io/controller': 'none',
};

/** Every probe has one of the two annotations with which LBC builds nothing, whichever controller it is for. */
export const PROBE_ANNOTATIONS = {
  fixed: { ...NO_DNS, ...INVALID_GROUP, ...NO_LISTENER },
  oneOf: Object.keys({ ...INVALID_GROUP, ...NO_LISTENER }),
};

export const annotationsFor = ({ reachesWorker }: ProbeKind): Record<string, string> => ({
  ...NO_DNS,
  ...(reachesWorker ? NO_LISTENER : INVALID_GROUP),
});

export const DUMMY_ADDRESS = { hostname: PROBE_HOST };

export function isAnswered({ answer }: ProbeKind, probe: Ingress, events: KubeEvent[]): boolean {
  const names = namesIn(probe.statusAddresses);
  if (answer === 'address') return names.length > 0;
  if (answer === 'dummy-removed') return !names.includes(DUMMY_ADDRESS.hostname);
  return events.some(({ uid, reason }) => uid === probe.uid && reason === answer.warning);
}
