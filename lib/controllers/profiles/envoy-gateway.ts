import { parseDocument } from 'yaml';
import * as z from 'zod';
import { MINUTE } from '../../util/time.js';
import type { Profile } from './profile.js';
import { NO_EVENTS } from './profile.js';

export const ENVOY_GATEWAY_CONTROLLER = 'gateway.envoyproxy.io/gatewayclass-controller';
const LEASE = '5b9825d2.gateway.envoyproxy.io';

/** Envoy Gateway. The proxies are separate workloads. Only the leader writes the status of Gateways. */
export const envoyGateway: Profile = {
  id: 'envoy-gateway',
  title: 'Envoy Gateway',
  async recognise({ container: { image, args, env }, workload: { namespace }, readConfigMap }) {
    // Each proxy pod has a sidecar with the controller's image. Only the `server` command is the controller.
    const isServer = args.length === 0 || args.slice(0, 2).includes('server');
    if (!isServer || !('ENVOY_GATEWAY_NAMESPACE' in env || /envoyproxy\/gateway([:@]|$)/.test(image))) return [];
    const config = parseDocument(
      (await readConfigMap(`${namespace}/envoy-gateway-config`))?.['envoy-gateway.yaml'] ?? '',
    );
    const setting = (path: string): unknown => config.getIn(path.split('.'));
    return [
      {
        publishes: { type: 'load-balancers' },
        lease: setting('provider.kubernetes.leaderElection.disable') === true ? undefined : `${namespace}/${LEASE}`,
        namespaces: z
          .array(z.string())
          .min(1)
          .safeParse(JSON.parse(JSON.stringify(setting('provider.kubernetes.watch.namespaces') ?? null))).data,
        gatewayControllers: [String(setting('gateway.controllerName') ?? ENVOY_GATEWAY_CONTROLLER)],
        carriesTraffic: false,
      },
    ];
  },
  defaultLease: LEASE,
  servesNoIngress: true,
  rewritesStatus: true,
  writesStatusWithin: MINUTE,
  events: NO_EVENTS,
};
