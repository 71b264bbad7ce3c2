import type { Controller } from '../../../../controllers/discovery/controller-map.js';
import { isLbcGateway } from '../../../../controllers/profiles/lbc/objects.js';
import { findingOf } from '../../../../findings/catalogue/index.js';
import type { Gateway } from '../../../../kube/model.js';
import { isIgnored } from '../../../../kube/model.js';
import type { WorkAdapter, WorkList } from './adapter.js';
import { answeringWork, hasWaitedTooLong, toServedObject } from './adapter.js';

const isBehind = ({ generation, observedGeneration = generation }: Gateway): boolean => observedGeneration < generation;

export const isGatewayPending = (gateway: Gateway): boolean =>
  isBehind(gateway) || gateway.isRefused || gateway.statusAddresses.length === 0;

/** True when the workload shows which namespaces a controller watches for Gateway API. Others have flags of their own for that. */
export const hasKnownNamespaces = ({ install, profile }: Controller): boolean =>
  install !== undefined && !install.hasUnreadConfigMap && profile?.servesNoIngress === true;

/** A Gateway is work only where its controller is shown to answer: it has accepted the class, and serves that namespace. */
export const gatewayWork: WorkAdapter = (context) => {
  const { gateways, planned, reads } = context;
  const outcomes = new Map(
    planned
      .flatMap(({ plan }) => plan.outcomes.filter(({ object }) => object.kind === 'Gateway'))
      .map((outcome) => [outcome.object.uid, outcome]),
  );
  const placeOf = ({ className, namespace }: Gateway): string => `${className} ${namespace}`;
  const answered = new Set(
    [...gateways.values()].flatMap(({ gateway }) => (gateway.observedGeneration ? placeOf(gateway) : [])),
  );
  const list: WorkList = { objects: [], findings: [] };

  for (const { gateway, gatewayClass, controller } of gateways.values()) {
    if (isIgnored(gateway)) continue;
    const { served } = outcomes.get(gateway.uid) ?? {};
    const warning = context.gatewayWarnings.get(gateway.uid);
    if (controller) {
      const isShownToAnswer = hasKnownNamespaces(controller) || isLbcGateway(gateway) || answered.has(placeOf(gateway));
      const isOwed = isBehind(gateway) && gatewayClass?.isAccepted && isShownToAnswer;
      const work = isOwed ? answeringWork(gateway, context) : undefined;
      list.objects.push({
        ...toServedObject(gateway, controller, isBehind(gateway) ? 'wrong' : 'right'),
        warning,
        work,
      });
    }
    if (isGatewayPending(gateway) && (warning || hasWaitedTooLong(gateway, context))) {
      const { proxyService: service, loadBalancer } = served ?? {};
      list.findings.push(
        findingOf('gateway-pending', {
          cluster: reads.config,
          gateway,
          gatewayClass,
          controller,
          warning,
          service,
          loadBalancer,
        }),
      );
    }
  }
  return list;
};
