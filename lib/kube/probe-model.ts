// A probe is an object that the warden creates to test a controller. A working leader must answer it.

export const PROBE_LABEL = 'ingress-warden/probe';
export const PROBE_PREFIX = 'ingress-warden-probe-';
/** When the probe was last sent. Changing this annotation makes a controller reconcile the probe again. */
export const SENT_ANNOTATION = 'ingress-warden/probe-sent';
/** Kong routes only what has a host and a Service. The grant makes that Service, with no pods. */
export const PROBE_HOST = 'probe.ingress-warden.invalid';
export const PROBE_SERVICE = 'ingress-warden-probe';

/** A route that names a listener which its Gateway does not have gets an answer, and never attaches. */
export const PROBE_LISTENER = 'ingress-warden-probe-no-such-listener';
/** The start of a route probe's path. */
export const PROBE_PATH = '/ingress-warden-probe';

/** The kinds of object that a probe can be. */
export type ProbeKind = 'Ingress' | 'HTTPRoute';

export interface ProbeManifest {
  kind: ProbeKind;
  namespace: string;
  name: string;
  annotations: Record<string, string>;
  className?: string;
  /** The parent of an HTTPRoute, as namespace/name. */
  gateway?: string;
  /** Without a path, the probe's only rule is empty. */
  path?: string;
}
