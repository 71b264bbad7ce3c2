// A Gateway whose status was emptied gets back the addresses that its controller gave it. It never gets a first address,
// which would pass for the controller's acceptance.

import { difference, isSubset } from 'es-toolkit';
import { proxyServiceOf } from '../../../../controllers/discovery/gateways.js';
import type { Gateway } from '../../../../kube/model.js';
import { FIELD_MANAGER, idOf, namesIn } from '../../../../kube/model.js';
import { loadBalancerOfGateway } from '../load-balancers.js';
import type { AddressResolution, ObjectServing, StatusInput } from '../model.js';
import type { ScopeState } from '../state.js';
import { publicNamesOf, toAddress } from './address-source.js';

export function servingOfGateway(
  gateway: Gateway,
  { gateways, objects, loadBalancers }: StatusInput,
): ObjectServing | undefined {
  const served = gateways?.get(idOf(gateway));
  if (!served) return undefined;
  const isEmpty = gateway.statusAddresses.length === 0;
  return {
    by: 'gateway',
    controller: served.controller,
    proxyService:
      isEmpty || gateway.isRefused
        ? proxyServiceOf(
            served,
            objects.filter((object) => object.kind === 'Service'),
          )
        : undefined,
    loadBalancer: loadBalancers && loadBalancerOfGateway(loadBalancers, gateway),
    fillOnly: true,
  };
}

export function resolveGateway(
  { uid, generation }: Gateway,
  { proxyService, loadBalancer }: ObjectServing,
  { config, state, goneNames }: StatusInput,
): AddressResolution {
  const given = state.gateways[uid];
  if (!config.status.gateways || given?.generation !== generation) return { addresses: [] };
  const ofService = proxyService && !proxyService.terminatingSince ? publicNamesOf(proxyService) : [];
  const current = difference(loadBalancer ? [loadBalancer.dnsName] : ofService, goneNames);
  return { addresses: isSubset(current, given.names) ? given.names.map(toAddress) : [] };
}

/** Returns the addresses that each Gateway's controller last gave it. While the Gateways are unread, nothing is forgotten. */
export function advanceGivenAddresses({ gateways, state }: StatusInput): ScopeState['gateways'] {
  if (!gateways) return state.gateways;
  return Object.fromEntries(
    [...gateways.values()].flatMap(
      ({ gateway: { uid, generation, observedGeneration = generation, statusAddresses, statusWriter } }) => {
        const isByController = statusAddresses.length > 0 && statusWriter?.manager !== FIELD_MANAGER;
        const given = isByController
          ? { generation: observedGeneration, names: namesIn(statusAddresses) }
          : state.gateways[uid];
        return given ? [[uid, given]] : [];
      },
    ),
  );
}
