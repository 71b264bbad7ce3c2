import { isElbName } from '../../../../aws/dns-names.js';
import type { Listener } from '../../../../aws/model.js';
import { lbcOf } from '../../../../controllers/discovery/serving.js';
import {
  asksForFrontendNlb,
  groupOf,
  hasInvalidGroupName,
  stacksWithFinalizerOn,
} from '../../../../controllers/profiles/lbc/objects.js';
import { unroutedBy } from '../../../../controllers/profiles/lbc/routing.js';
import type { Address, Ingress } from '../../../../kube/model.js';
import { namesIn } from '../../../../kube/model.js';
import { listSome } from '../../../../util/text.js';
import { albOf } from '../load-balancers.js';
import type { AddressResolution, ObjectServing, StatusInput, Unserved } from '../model.js';
import type { KnownAlb, ScopeState } from '../state.js';
import type { AddressSource } from './address-source.js';
import { isRight, toAddress } from './address-source.js';

// An Ingress that LBC serves gets the address of the ALB that routes it.

/** The stack to take the address from. An Ingress that is moving between groups has none. */
export function stackOf(ingress: Ingress): string | undefined {
  const [stack, second] = stacksWithFinalizerOn(ingress);
  return second ? undefined : stack;
}

const sourceOfAlb = ({ names }: KnownAlb): AddressSource => ({
  addresses: names.map(toAddress),
  accepted: [names],
  nodePorts: [],
});

/** Uses `Object.hasOwn` because a stack's name is user input, and could be "constructor". */
const knownAlbOf = ({ albs }: ScopeState, stack = ''): KnownAlb | undefined =>
  Object.hasOwn(albs, stack) ? albs[stack] : undefined;

/** Whether the ALB that the last run found explains an Ingress's status, so that ELB need not be listed for it. */
export function matchesKnownAlb(ingress: Ingress, state: ScopeState): boolean {
  const known = knownAlbOf(state, stackOf(ingress));
  if (!known || ingress.terminatingSince !== undefined) return false;
  return isRight(ingress.statusAddresses, sourceOfAlb(known)) && (known.ids.length > 1 || !asksForFrontendNlb(ingress));
}

export function servingOnAlb(
  ingress: Ingress,
  { map, installs, loadBalancers, state }: StatusInput,
): ObjectServing | Unserved {
  const serving = lbcOf(
    ingress,
    map,
    installs.gone.map(({ install }) => install),
  );
  if ('whyUnserved' in serving) return serving;
  const stack = stackOf(ingress) ?? '';
  const found = loadBalancers && albOf(loadBalancers, stack, ingress);
  const published = loadBalancers ? found?.published : knownAlbOf(state, stack);
  return {
    by: 'alb',
    controller: serving.controller,
    fillOnly: serving.mayHaveMoved,
    loadBalancer: found?.alb,
    source: published && sourceOfAlb(published),
    alb: published && { stack, ...published },
  };
}

/** Formats the addresses as LBC does: the ALB with all its listeners' ports, then any frontend NLB without ports. */
function withPorts([alb, ...frontend]: Address[], listeners: Listener[]): Address[] {
  const ports = listeners.map(({ port }) => port).sort((a, b) => a - b);
  return alb ? [{ ...alb, ports: ports.map((port) => ({ port })) }, ...frontend] : [];
}

export function resolveOnAlb(
  ingress: Ingress,
  { loadBalancer, source }: ObjectServing,
  listeners: Listener[],
  { config, loadBalancers }: StatusInput,
): AddressResolution {
  const unrouted = (reason: string, dead?: string[]): AddressResolution => ({ unrouted: { reason, dead } });
  const stack = stackOf(ingress);
  if (!stack && hasInvalidGroupName(ingress)) return unrouted(`"${groupOf(ingress)}" is not a valid group name`);
  if (!stack)
    return unrouted(
      `it has ${stacksWithFinalizerOn(ingress).length} of the controller's finalizers, and exactly one is expected`,
    );
  if (!loadBalancer || !source)
    return unrouted(
      `stack ${stack} has no single ALB with cluster tag ${config.clusterTag} in the cluster's VPC`,
      namesIn(ingress.statusAddresses).filter((name) => isElbName(name) && !loadBalancers?.existingNames.has(name)),
    );
  const missing = unroutedBy(listeners, ingress);
  if (missing.length > 0) return unrouted(`${loadBalancer.name} has no rule for ${listSome(missing)}`);
  return { addresses: withPorts(source.addresses, listeners) };
}
