import type { KubernetesObject } from '@kubernetes/client-node';
import { uniq } from 'es-toolkit';
import { isNamedAsProbe, metaOf } from './decode.js';
import type { Gateway, GatewayClass, GatewayRoute, RouteKind } from './model.js';
import { GATEWAY_GROUP } from './model.js';

interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  observedGeneration?: number;
}

interface ParentRef {
  group?: string;
  kind?: string;
  namespace?: string;
  name?: string;
}

interface RawGateway extends KubernetesObject {
  spec?: { gatewayClassName?: string; listeners?: { name: string; hostname?: string }[] };
  status?: { addresses?: { type?: string; value: string }[]; conditions?: Condition[] };
}

interface RawGatewayClass extends KubernetesObject {
  spec?: { controllerName?: string };
  status?: { conditions?: Condition[] };
}

interface RawRoute extends KubernetesObject {
  spec?: { hostnames?: string[]; parentRefs?: ParentRef[]; rules?: { backendRefs?: unknown[] }[] };
  status?: { parents?: { parentRef?: ParentRef; controllerName?: string; conditions?: Condition[] }[] };
}

/** The limit in the CRDs' schema. */
const MOST_PARENT_ENTRIES = 32;

const describeCondition = ({ type, status, reason, message = '' }: Condition): string =>
  `${type} is ${status} (${reason}): ${message.slice(0, 300)}`;

const withStatus = (conditions: Condition[], status: 'True' | 'False', ...types: string[]): Condition[] =>
  conditions.filter((condition) => condition.status === status && types.includes(condition.type));

const newestGenerationIn = (conditions: Condition[]): number | undefined =>
  Math.max(0, ...conditions.map(({ observedGeneration = 0 }) => observedGeneration)) || undefined;

export function toGateway(raw: RawGateway, apiVersion: string): Gateway {
  const { addresses = [], conditions = [] } = raw.status ?? {};
  const statusAddresses = addresses.map(({ type = 'IPAddress', value }) =>
    type === 'IPAddress' ? { ip: value } : { hostname: value },
  );
  // A new Gateway's conditions are `Unknown`, and have no generation either.
  const isUnanswered = conditions.every(({ status }) => status === 'Unknown');
  return Object.assign(metaOf('Gateway', apiVersion, raw, statusAddresses), {
    className: raw.spec?.gatewayClassName ?? '',
    listeners: (raw.spec?.listeners ?? []).map(({ name, hostname }) => ({ name, hostname })),
    observedGeneration: newestGenerationIn(conditions) ?? (isUnanswered ? 0 : undefined),
    isProgrammed: withStatus(conditions, 'True', 'Programmed').length > 0,
    isRefused: withStatus(conditions, 'False', 'Accepted', 'Programmed').length > 0,
    problems: conditions.filter(({ status }) => status !== 'True').map(describeCondition),
  });
}

export const toGatewayClass = ({ metadata, spec, status }: RawGatewayClass): GatewayClass => ({
  name: metadata?.name ?? '',
  controllerName: spec?.controllerName ?? '',
  isAccepted: withStatus(status?.conditions ?? [], 'True', 'Accepted').length > 0,
});

export function toRoute<Kind extends RouteKind>(
  kind: Kind,
  raw: RawRoute,
  apiVersion: string,
): GatewayRoute & { kind: Kind } {
  const { hostnames = [], parentRefs = [], rules = [] } = raw.spec ?? {};
  const parents = raw.status?.parents ?? [];
  const meta = metaOf(kind, apiVersion, raw);
  const gatewayIn = ({
    group = GATEWAY_GROUP,
    kind: parentKind = 'Gateway',
    namespace,
    name,
  }: ParentRef = {}): string[] =>
    group === GATEWAY_GROUP && parentKind === 'Gateway' ? [`${namespace ?? meta.namespace}/${name}`] : [];
  const routesNothing = hostnames.length === 0 && rules.every(({ backendRefs }) => !backendRefs?.length);
  return Object.assign(meta, {
    hosts: hostnames,
    gateways: uniq(parentRefs.flatMap(gatewayIn)),
    answers: parents.flatMap(({ parentRef, controllerName = '', conditions = [] }) =>
      gatewayIn(parentRef).map((gateway) => ({
        gateway,
        controllerName,
        generation: newestGenerationIn(conditions),
        refusals: withStatus(conditions, 'False', 'Accepted', 'ResolvedRefs').map(describeCondition),
      })),
    ),
    hasStatus: parents.length > 0,
    isStatusFull: parents.length >= MOST_PARENT_ENTRIES,
    isProbe: (kind === 'HTTPRoute' && isNamedAsProbe(raw) && routesNothing) || undefined,
  });
}
