import { compact, isEqual, sortBy } from 'es-toolkit';
import type { Controller } from '../../../controllers/discovery/controller-map.js';
import { describePublishing } from '../../../controllers/discovery/installs.js';
import type { ProbeDepth, ProbeSpec, ProbeSpecs } from '../../../controllers/profiles/probes.js';
import { annotationsFor, lightestOf } from '../../../controllers/profiles/probes.js';
import type { Install } from '../../../controllers/profiles/profile.js';
import { applyGrant } from '../../../findings/catalogue/advice.js';
import type { Probe } from '../../../kube/model.js';
import { CLASS_ANNOTATION, idOf, isIgnored } from '../../../kube/model.js';
import type { ProbeManifest } from '../../../kube/probe-model.js';
import { PROBE_LISTENER, PROBE_SERVICE, SENT_ANNOTATION } from '../../../kube/probe-model.js';
import type { Message } from '../../../util/message.js';
import { msg } from '../../../util/message.js';
import { iso } from '../../../util/time.js';
import { publicNamesOf } from '../addresses/sources/address-source.js';
import type { ClusterReads, ClusterView } from '../cluster-reads.js';
import { probeNameFor } from './names.js';

/** A controller that can be probed, and how. */
export interface ProbeTarget {
  specs: ProbeSpecs;
  /** The names of all the controller's probes start with this. */
  name: string;

  /** `serial` is a name suffix that keeps the object separate from the probes of scheduled runs. `doctor` uses it. */
  manifestFor(depth: ProbeDepth, sentAt: number, serial?: string): ProbeManifest;
}

/** With `needsNoFinding`, another finding gives the reason, or the controller has nothing to serve yet. */
type NoProbe = { whyNot: Message; needsNoFinding?: true };

export type Probing = ProbeTarget | NoProbe;

export const canBeProbed = (probing: Probing): probing is ProbeTarget => !('whyNot' in probing);

export const specOf = ({ specs }: ProbeTarget, depth: ProbeDepth): ProbeSpec => specs[depth] ?? lightestOf(specs);

/** The fields that lead a probe to one controller. */
type Destination = Pick<ProbeManifest, 'className' | 'gateway' | 'annotations'>;

/** Returns a class that routes an Ingress in the probe namespace to this install and to no other. */
function classFor(install: Install, light: ProbeSpec, { map, config }: ClusterView): Destination | NoProbe {
  const { namespace } = config.probe;
  const byField = light.byAnnotation
    ? []
    : map.ingressClasses.map(({ name }) => ({ className: name, annotations: {} }));
  const byAnnotation = compact([install.classAnnotation]).map((name) => ({
    annotations: { [CLASS_ANNOTATION]: name },
  }));
  const serversOf = (choice: Destination): Install[] =>
    map.installs.filter((other) => !other.scaledToZero && !map.whyNotServing(other, { ...choice, namespace }));
  const choice = [...byField, ...byAnnotation].find((one) => isEqual(serversOf(one), [install]));
  return choice ?? { whyNot: 'no ingress class is served by this controller alone' };
}

/** Returns the oldest of a controller's Gateways whose routes it answers, so that the probe seldom has to move. */
async function gatewayFor({ key }: Controller, reads: ClusterReads): Promise<Destination | NoProbe> {
  const [{ value: api }, { unread }] = [await reads.gatewayApi(), await reads.routes()];
  if (!api || unread)
    return { whyNot: msg`the routes cannot be read; ${applyGrant(reads.config)}`, needsNoFinding: true };
  const usable = [...api.served.values()].filter(
    ({ gateway, gatewayClass, controller }) =>
      controller?.key === key &&
      gatewayClass?.isAccepted &&
      gateway.isProgrammed &&
      !isIgnored(gateway) &&
      gateway.listeners.every(({ name }) => name !== PROBE_LISTENER),
  );
  const [oldest] = sortBy(usable, [({ gateway }) => gateway.createdAt]);
  return oldest
    ? { gateway: idOf(oldest.gateway), annotations: {} }
    : { whyNot: 'it has no programmed Gateway', needsNoFinding: true };
}

/** Returns why even a healthy controller would not answer a probe, in which case no probe may be sent. */
async function whyNoAnswer(
  { publishes, whyNoProbe }: Install,
  light: ProbeSpec,
  { kube, config }: ClusterReads,
): Promise<Message | undefined> {
  if (whyNoProbe || typeof light.answer === 'object' || light.answer === 'condition') return whyNoProbe;
  if (publishes.type === 'nothing' || publishes.type === 'unknown') return `it ${describePublishing(publishes)}`;
  const service = publishes.type === 'service' ? await kube.service(publishes.id) : undefined;
  if (publishes.type === 'service' && light.answer === 'address' && !(service && publicNamesOf(service).length > 0))
    return `its Service ${publishes.id} has no address to answer with`;
  const backend = `${config.probe.namespace}/${PROBE_SERVICE}`;
  return light.route && !(await kube.service(backend))
    ? msg`the Service ${backend} is missing; ${applyGrant(config)}`
    : undefined;
}

export async function probingOf(controller: Controller, reads: ClusterReads): Promise<Probing> {
  const { install, profile } = controller;
  const { namespace, every } = reads.config.probe;
  if (!install || !profile?.probes) return { whyNot: 'the warden has no probe for this controller' };
  if (every === 'off') return { whyNot: 'probe.every is off' };
  if (!install.lease) return { whyNot: 'it elects no leader' };
  const specs = profile.probes;
  const unwatched = reads.map.whyNotWatching(install, namespace);
  if (unwatched)
    return {
      whyNot: `it ${unwatched}, and probes are made in ${namespace}; set probe.namespace, or let the controller watch that namespace`,
    };
  const destination =
    specs.kind === 'HTTPRoute' ? await gatewayFor(controller, reads) : classFor(install, lightestOf(specs), reads);
  if ('whyNot' in destination) return destination;
  const whyNot = await whyNoAnswer(install, lightestOf(specs), reads);
  if (whyNot) return { whyNot };

  const name = probeNameFor(reads.table, install);

  const target: ProbeTarget = {
    specs,
    name,
    manifestFor(depth, sentAt, serial) {
      const spec = specOf(target, depth);
      const suffix = serial ?? (spec.isReused ? undefined : String(sentAt));
      return {
        ...destination,
        kind: specs.kind,
        namespace,
        name: compact([name, suffix]).join('-'),
        annotations: { ...destination.annotations, ...annotationsFor(spec), [SENT_ANNOTATION]: iso(sentAt) },
        path: spec.route && `/${sentAt}`,
      };
    },
  };
  return target;
}

/** False once somebody has changed a probe's class or Gateway, or the controller is reached through another. */
export const hasDestinationOf = ({ className, gateway, annotations }: ProbeManifest, probe: Probe): boolean =>
  probe.kind === 'HTTPRoute'
    ? isEqual(probe.gateways, [gateway])
    : probe.className === className && probe.annotations[CLASS_ANNOTATION] === annotations[CLASS_ANNOTATION];
