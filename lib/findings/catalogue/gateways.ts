// Findings about single Gateways and routes. None blames a controller: the health check does that.

import { compact } from 'es-toolkit';
import type { LoadBalancer } from '../../aws/model.js';
import type { ClusterConfig } from '../../config/model.js';
import type { Controller } from '../../controllers/discovery/controller-map.js';
import { describeInstall } from '../../controllers/discovery/installs.js';
import { describeScope } from '../../controllers/discovery/scope.js';
import type { Warning } from '../../controllers/warnings.js';
import { quoteWarning } from '../../controllers/warnings.js';
import { describeCommand } from '../../kube/kubectl.js';
import type { Gateway, GatewayClass, GatewayRoute, Service } from '../../kube/model.js';
import { idOf, namesIn } from '../../kube/model.js';
import type { Message } from '../../util/message.js';
import { msg } from '../../util/message.js';
import { listSome } from '../../util/text.js';
import { MINUTE } from '../../util/time.js';
import { objectSubject } from '../subject.js';
import { adviceOnWarning, restartAdvice } from './advice.js';
import { entry } from './entry.js';

export interface GatewayFacts {
  cluster: ClusterConfig;
  gateway: Gateway;
  gatewayClass?: GatewayClass;
  controller?: Controller;
  warning?: Warning;
  /** The Service of the Gateway's proxy, or the load balancer that LBC made for it. */
  service?: Service;
  loadBalancer?: LoadBalancer;
}

const nameOf = ({ install, key }: Controller): string => (install ? describeInstall(install) : describeScope(key));

function describeClass({ gateway: { className }, gatewayClass, controller }: GatewayFacts): string {
  if (!gatewayClass) return `GatewayClass ${className} does not exist`;
  if (!controller) return `the controller of GatewayClass ${className} does not watch this namespace`;
  return `its controller is ${nameOf(controller)}${gatewayClass.isAccepted ? '' : `, which has not accepted GatewayClass ${className}`}`;
}

const addressesBehind = ({ service, loadBalancer }: GatewayFacts): string[] =>
  loadBalancer ? [loadBalancer.dnsName] : namesIn(service?.statusAddresses ?? []);

function nextStepForGateway(facts: GatewayFacts): Message {
  const { cluster, gateway, gatewayClass, controller, service } = facts;
  if (!gatewayClass) return `Create GatewayClass ${gateway.className}, or give the Gateway another class.`;
  if (!controller) return 'Let the controller watch this namespace, or move the Gateway.';
  if (!gatewayClass.isAccepted)
    return msg`Check that the controller runs and accepts the class: ${describeCommand(cluster, { kind: 'GatewayClass', namespace: '', name: gatewayClass.name })}`;
  if (gateway.statusAddresses.length === 0 && addressesBehind(facts).length > 0)
    return msg`The controller has not copied the address to the Gateway. To make it do so, ${restartAdvice({ cluster, controller })}`;
  return service && service.statusAddresses.length === 0
    ? msg`Find out why the Service has no load balancer: ${describeCommand(cluster, service)}`
    : msg`Correct what the conditions say: ${describeCommand(cluster, gateway)}`;
}

function summaryOfGateway({ statusAddresses, isRefused }: Gateway): string {
  if (statusAddresses.length === 0) return 'The Gateway has no address.';
  return isRefused ? 'The Gateway is not programmed.' : "The controller has not applied the Gateway's latest spec.";
}

export interface PendingRouteFacts {
  cluster: ClusterConfig;
  route: GatewayRoute;
  /** The controller that answers other routes like this one. */
  owing?: Controller;
  /** The Gateways that the route names, and that do not exist. */
  missing: string[];
}

function nextStepForRoute({ cluster, route, owing, missing }: PendingRouteFacts): Message {
  if (owing)
    return msg`Read the controller's log. If it has skipped the route, ${restartAdvice({ cluster, controller: owing })}`;
  return missing.length > 0
    ? msg`Correct the route's parentRefs, or create the Gateway: ${describeCommand(cluster, route)}`
    : msg`Check that the controller of its parent supports ${route.kind}s and watches this namespace: ${describeCommand(cluster, route)}`;
}

export const GATEWAY_FINDINGS = {
  'gateway-pending': entry<GatewayFacts>({
    check: 'gateways',
    severity: 'warning',
    quietFor: 2 * MINUTE,
    headline: (object) => `${object} is not programmed`,
    describe(facts) {
      const { gateway, warning, service, loadBalancer } = facts;
      const { generation, observedGeneration = generation, problems } = gateway;
      return {
        subject: objectSubject(gateway),
        summary: summaryOfGateway(gateway),
        evidence: compact([
          observedGeneration < generation &&
            `its spec is at generation ${generation}, and its conditions at ${observedGeneration}`,
          warning && quoteWarning(warning),
          describeClass(facts),
          service && `its Service ${idOf(service)} has ${listSome(addressesBehind(facts)) || 'no address'}`,
          loadBalancer && `its load balancer ${loadBalancer.name} is at ${loadBalancer.dnsName}`,
          ...problems,
        ]),
        next: adviceOnWarning(warning, gateway) ?? nextStepForGateway(facts),
      };
    },
  }),

  'route-refused': entry<{ cluster: ClusterConfig; route: GatewayRoute; refusals: string[] }>({
    check: 'routes',
    severity: 'warning',
    // A route is often applied a moment before its backend or its Gateway's listener.
    quietFor: 5 * MINUTE,
    headline: (object) => `${object} is refused`,
    describe: ({ cluster, route, refusals }) => ({
      subject: objectSubject(route),
      summary: 'The controller refuses the route, or one of its backends.',
      evidence: refusals.slice(0, 5),
      next: msg`Correct what the condition says: ${describeCommand(cluster, route)}`,
    }),
  }),

  'route-pending': entry<PendingRouteFacts>({
    check: 'routes',
    severity: 'warning',
    // Long enough for a stalled leader, the likelier root cause, to be reported first.
    quietFor: 5 * MINUTE,
    headline: (object) => `${object} has no answer`,
    describe(facts) {
      const { route, owing, missing } = facts;
      return {
        subject: objectSubject(route),
        summary: `No controller has written a status for ${route.hasStatus ? "the route's latest spec" : 'the route'}. external-dns makes records only for a route that is accepted.`,
        evidence: compact([
          route.gateways.length > 0 ? `it names Gateway ${listSome(route.gateways)}` : 'it names no Gateway',
          missing.length > 0 && `Gateway ${listSome(missing)} does not exist`,
          owing && `${nameOf(owing)} answers other routes there`,
        ]),
        next: nextStepForRoute(facts),
      };
    },
  }),
};
