import { MINUTE } from '../../util/time.js';
import { ROUTE_PROBE } from './probes.js';
import type { Profile } from './profile.js';
import { NO_EVENTS, ownNamespaceOf } from './profile.js';
import { whyVersionIsUnsafe } from './versions.js';

/**
 * NGINX Gateway Fabric. From version 2 on, the proxies are separate workloads. Only the leader writes the status of
 * Gateways and routes.
 */
export const nginxGatewayFabric: Profile = {
  id: 'nginx-gateway-fabric',
  title: 'NGINX Gateway Fabric',
  recognise(found) {
    const { flags, container } = found;
    const controller = flags.get('gateway-ctlr-name');
    if (!controller || !flags.has('gatewayclass')) return [];
    const lease = `${ownNamespaceOf(found)}/${flags.get('leader-election-lock-name') ?? 'nginx-gateway-leader-election-lock'}`;
    return [
      {
        publishes: { type: 'load-balancers' },
        lease: flags.isOn('leader-election-disable') ? undefined : lease,
        namespaces: flags.list('watch-namespaces'),
        gatewayControllers: [controller],
        whyNoRestart: whyVersionIsUnsafe(container, [['2.0.0', '2.6.3']]),
        // Version 1 has the proxy in the same pod.
        carriesTraffic: container.args.includes('static-mode'),
      },
    ];
  },
  servesNoIngress: true,
  probes: { kind: 'HTTPRoute', light: ROUTE_PROBE },
  rewritesStatus: false,
  writesStatusWithin: MINUTE,
  events: NO_EVENTS,
  ownLeaseAdvice: 'its own --leader-election-lock-name',
};
