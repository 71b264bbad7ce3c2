// A probe is an object of the warden's own that a working leader must answer.

export const PROBE_LABEL = 'ingress-warden/probe';
export const PROBE_PREFIX = 'ingress-warden-probe-';
/** When it was last sent. Changing it is what makes a controller look again. */
export const SENT_ANNOTATION = 'ingress-warden/probe-sent';
/** Kong routes only what has a host and a Service. The grant makes that Service, with no pods. */
export const PROBE_HOST = 'probe.ingress-warden.invalid';
export const PROBE_SERVICE = 'ingress-warden-probe';

/** The kinds of object that a probe can be. */
export type ProbeKind = 'Ingress';

export interface ProbeManifest {
  kind: ProbeKind;
  namespace: string;
  name: string;
  annotations: Record<string, string>;
  className?: string;
  /** Without one, its only rule is empty. */
  path?: string;
}
