import type { KubernetesObject, V1EndpointSlice, V1Lease, V1Service } from '@kubernetes/client-node';
import { collect, present } from '../util/collections.js';
import { iso } from '../util/time.js';
import {
  type RawBinding,
  type RawGateway,
  toBinding,
  toEvent,
  toGateway,
  toIngress,
  toIngressClass,
  toLease,
  toService,
} from './decode.js';
import { hasStatus, isNamespaceGone, isPolicyDenial, KubeError, webhookIn } from './errors.js';
import type { KubeHttp, Resource } from './http.js';
import { FIELD_MANAGER, type Kube, type ObjectRef, refTo, splitId, type WriteResult } from './model.js';

const PLURALS = {
  Ingress: 'ingresses',
  Service: 'services',
  Gateway: 'gateways',
  TargetGroupBinding: 'targetgroupbindings',
};
const SERVICES: Resource = { apiVersion: 'v1', plural: 'services' };
const LEASES: Resource = { apiVersion: 'coordination.k8s.io/v1', plural: 'leases' };
const EVENTS: Resource = { apiVersion: 'v1', plural: 'events' };

const resourceOf = ({ kind, apiVersion, namespace, name }: ObjectRef): Resource => ({
  apiVersion,
  plural: PLURALS[kind],
  namespace,
  name,
});

async function orNothing<T>(read: Promise<T>, ...statuses: number[]): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (hasStatus(error, ...statuses)) return undefined;
    throw error;
  }
}

async function written(call: Promise<unknown>, dryRun = false): Promise<WriteResult> {
  try {
    await call;
    return { result: 'done' };
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    const { reason } = error;
    // An old webhook with side effects takes no dry run. The real request may well pass.
    if (dryRun && reason.endsWith('does not support dry run')) return { result: 'done' };
    const webhook = webhookIn(reason);
    if (webhook || isPolicyDenial(reason) || isNamespaceGone(reason) || hasStatus(error, 400, 422))
      return { result: 'refused', reason, webhook };
    if (hasStatus(error, 404, 409)) return { result: 'changed' };
    throw error;
  }
}

export function kubeOver(http: KubeHttp): Kube {
  async function* decoded<Raw, T>(
    resource: Resource,
    decode: (raw: Raw) => T,
    selectors?: Record<string, string>,
  ): AsyncGenerator<T[]> {
    for await (const page of http.pages<Raw>(resource, selectors)) yield page.map(decode);
  }
  const list = <Raw, T>(
    resource: Resource,
    decode: (raw: Raw) => T,
    selectors?: Record<string, string>,
  ): Promise<T[]> => collect(decoded(resource, decode, selectors), (page) => page);

  /** A custom resource, at the first of these versions that the cluster serves. Nothing when it serves none. */
  async function listCustom<Raw, T>(
    versions: string[],
    plural: string,
    decode: (raw: Raw, apiVersion: string) => T,
  ): Promise<T[] | undefined> {
    for (const apiVersion of versions) {
      const items: T[] = [];
      try {
        for await (const page of decoded({ apiVersion, plural }, (raw: Raw) => decode(raw, apiVersion)))
          items.push(...page);
        return items;
      } catch (error) {
        if (!hasStatus(error, 404) || items.length > 0) throw error;
      }
    }
    return undefined;
  }

  async function get<Raw, T>(resource: Resource, id: string, decode: (raw: Raw) => T): Promise<T | undefined> {
    const raw = await orNothing(http.call<Raw>({ verb: 'get', resource: { ...resource, ...splitId(id) } }), 404);
    return raw === undefined ? undefined : decode(raw);
  }

  return {
    ingresses: () => decoded({ apiVersion: 'networking.k8s.io/v1', plural: 'ingresses' }, toIngress),
    services: () => decoded(SERVICES, toService),
    service: (id) => get(SERVICES, id, (raw: V1Service) => toService(raw)),
    gateways: () =>
      orNothing(
        listCustom(
          ['gateway.networking.k8s.io/v1', 'gateway.networking.k8s.io/v1beta1'],
          'gateways',
          (raw: RawGateway, version) => toGateway(raw, version),
        ),
        403,
      ),
    async bindings() {
      const of = (...versions: string[]): ReturnType<Kube['bindings']> =>
        listCustom(versions, PLURALS.TargetGroupBinding, (raw: RawBinding, version) => toBinding(raw, version)).then(
          (found) => found ?? [],
        );
      return [...(await of('elbv2.k8s.aws/v1beta1', 'elbv2.k8s.aws/v1alpha1')), ...(await of('eks.amazonaws.com/v1'))];
    },
    ingressClasses: () => list({ apiVersion: 'networking.k8s.io/v1', plural: 'ingressclasses' }, toIngressClass),
    async classGroups() {
      const toEntry = (
        raw: KubernetesObject & { spec?: { group?: { name?: string } } },
      ): [string, string | undefined] => [raw.metadata?.name ?? '', raw.spec?.group?.name];
      return new Map(await orNothing(listCustom(['elbv2.k8s.aws/v1beta1'], 'ingressclassparams', toEntry), 403));
    },
    lease: (id) => get(LEASES, id, (raw: V1Lease) => toLease(raw)),
    leasesNamed: (name) => list(LEASES, toLease, { fieldSelector: `metadata.name=${name}` }),
    async podsBehind(serviceId) {
      const { namespace, name } = splitId(serviceId);
      const podsOf = (slice: V1EndpointSlice): string[] =>
        present((slice.endpoints ?? []).map((endpoint) => endpoint.targetRef?.name));
      const slices = { apiVersion: 'discovery.k8s.io/v1', plural: 'endpointslices', namespace };
      return (await list(slices, podsOf, { labelSelector: `kubernetes.io/service-name=${name}` })).flat();
    },
    ingressEvents: (filter, namespace) =>
      list({ ...EVENTS, namespace }, toEvent, {
        fieldSelector: `involvedObject.kind=Ingress,${Object.entries(filter).flat().join('=')}`,
      }),
    // The status endpoint applies metadata too, unseen by webhooks, so the body holds only the precondition.
    writeStatus: (ingress, addresses) =>
      written(
        http.request({
          verb: 'patch',
          resource: { ...resourceOf(ingress), subresource: 'status' },
          query: { fieldManager: FIELD_MANAGER },
          body: {
            metadata: { resourceVersion: ingress.resourceVersion },
            status: { loadBalancer: { ingress: addresses } },
          },
        }),
      ),
    // A merge patch replaces the whole list. Without the precondition it could drop a finalizer added meanwhile.
    setFinalizers: (object, finalizers, options) =>
      written(
        http.request({
          verb: 'patch',
          resource: resourceOf(object),
          query: { fieldManager: FIELD_MANAGER, ...(options?.dryRun && { dryRun: 'All' }) },
          body: { metadata: { resourceVersion: object.resourceVersion, finalizers } },
        }),
        options?.dryRun,
      ),
    deleteBinding: (binding) =>
      written(
        http.request({ verb: 'delete', resource: resourceOf(binding), body: { preconditions: { uid: binding.uid } } }),
      ),
    async recordEvent({ on, reason, message, at }) {
      const body = {
        metadata: { generateName: 'ingress-warden-' },
        involvedObject: refTo(on),
        type: 'Normal',
        reason,
        message: message.slice(0, 1024),
        source: { component: FIELD_MANAGER },
        firstTimestamp: iso(at),
        lastTimestamp: iso(at),
        count: 1,
      };
      await http.request({ verb: 'create', resource: { ...EVENTS, namespace: on.namespace }, body });
    },
  };
}
