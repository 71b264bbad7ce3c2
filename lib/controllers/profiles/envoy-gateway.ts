import { compact } from 'es-toolkit';
import { parseDocument } from 'yaml';
import * as z from 'zod';
import type { LabelSelector } from '../../kube/workload-model.js';
import { selectorTextOf } from '../../kube/workload-model.js';
import { MINUTE, SECOND } from '../../util/time.js';
import { ROUTE_PROBE } from './probes.js';
import type { Profile } from './profile.js';
import { NO_EVENTS } from './profile.js';
import { whyVersionIsUnsafe } from './versions.js';

export const ENVOY_GATEWAY_CONTROLLER = 'gateway.envoyproxy.io/gatewayclass-controller';
const LEASE = '5b9825d2.gateway.envoyproxy.io';

const OWNING = 'gateway.envoyproxy.io/owning-';

const watchSchema = z.object({
  namespaces: z.array(z.string()).min(1).optional().catch(undefined),
  namespaceSelector: z
    .object({
      matchLabels: z.record(z.string(), z.coerce.string()).optional(),
      matchExpressions: z
        .array(z.object({ key: z.string(), operator: z.string(), values: z.array(z.coerce.string()).optional() }))
        .optional(),
    })
    .optional(),
});

function labelSelectorText({ matchLabels = {}, matchExpressions = [] }: LabelSelector): string | undefined {
  const terms = matchExpressions.map(({ key, operator, values = [] }) => {
    if (operator === 'Exists') return key;
    return operator === 'DoesNotExist' ? `!${key}` : `${key} ${operator.toLowerCase()} (${values.join(',')})`;
  });
  return compact([selectorTextOf(matchLabels), ...terms]).join(',') || undefined;
}

/** Envoy Gateway. The proxies are separate workloads. Only the leader writes the status of Gateways and routes. */
export const envoyGateway: Profile = {
  id: 'envoy-gateway',
  title: 'Envoy Gateway',
  async recognise({ container, workload: { namespace }, readConfigMap }) {
    const { image, args, env } = container;
    // Each proxy pod has a sidecar with the controller's image. Only the `server` command is the controller.
    const isServer = args.length === 0 || args.slice(0, 2).includes('server');
    if (!isServer || !('ENVOY_GATEWAY_NAMESPACE' in env || /envoyproxy\/gateway([:@]|$)/.test(image))) return [];
    const config = parseDocument(
      (await readConfigMap(`${namespace}/envoy-gateway-config`))?.['envoy-gateway.yaml'] ?? '',
    );
    const setting = (path: string): unknown => config.getIn(path.split('.'));
    const watch = watchSchema.safeParse(JSON.parse(JSON.stringify(setting('provider.kubernetes.watch') ?? null))).data;
    return [
      {
        publishes: { type: 'load-balancers' },
        lease: setting('provider.kubernetes.leaderElection.disable') === true ? undefined : `${namespace}/${LEASE}`,
        namespaces: watch?.namespaces,
        namespaceSelector: watch?.namespaceSelector && labelSelectorText(watch.namespaceSelector),
        gatewayControllers: [String(setting('gateway.controllerName') ?? ENVOY_GATEWAY_CONTROLLER)],
        whyNoRestart: whyVersionIsUnsafe(container, [
          ['1.3.3', '1.4.3'],
          ['1.5.0', '1.5.0'],
        ]),
        carriesTraffic: false,
      },
    ];
  },
  defaultLease: LEASE,
  servesNoIngress: true,
  // Each edit of a route applies the proxy's Deployment again, so there is no light probe.
  probes: { kind: 'HTTPRoute', deep: ROUTE_PROBE },
  // Gateways that are merged share the Service of their class.
  isProxyOf: ({ gatewayLabels: labels = {} }, { namespace, name, className }) =>
    labels[`${OWNING}gatewayclass`] === className ||
    (labels[`${OWNING}gateway-name`] === name && labels[`${OWNING}gateway-namespace`] === namespace),
  // A leader that loses its Lease stays up, until the chart's liveness probe restarts it.
  recoversWithin: 100 * SECOND,
  rewritesStatus: false,
  writesStatusWithin: MINUTE,
  events: NO_EVENTS,
};
