import { compact, isEqual, isSubset } from 'es-toolkit';
import type { ClassEntry } from '../../../../controllers/discovery/classes.js';
import { installsServing, publishesSame } from '../../../../controllers/discovery/classes.js';
import type { Install } from '../../../../controllers/profiles/profile.js';
import type { Ingress } from '../../../../kube/model.js';
import { labelOf, namesIn } from '../../../../kube/model.js';
import { hasAddress } from '../drift.js';
import type { AddressResolution, ObjectServing, StatusInput, Unserved } from '../model.js';
import type { AddressSource } from './address-source.js';
import { classSource } from './address-source.js';
import { isLastWritten, rateSource } from './trust.js';

// The Ingresses of a class get fixed addresses, or those of the Service that their controller publishes.

export const sourceOfEntry = ({ config }: ClassEntry, { services }: Pick<StatusInput, 'services'>): AddressSource =>
  classSource(config, services.get(config.publishService ?? ''));

/** How far each discovered or disputed source of a scope is trusted, by its install's workload. */
export function rateSources(
  input: Pick<StatusInput, 'map' | 'scope' | 'objects' | 'services' | 'state'>,
): StatusInput['sources'] {
  const { map, scope, objects, state } = input;
  const ingresses = objects.filter((object) => object.kind === 'Ingress');
  return new Map(
    (map.classes.get(scope) ?? []).flatMap((entry) => {
      const { install, isDiscovered, isDisputed } = entry;
      if (!install || !(isDiscovered || isDisputed)) return [];
      const key = labelOf(install.workload);
      const served = ingresses.filter((ingress) => !map.whyNotServing(install, ingress));
      const source = sourceOfEntry(entry, input);
      if (isDiscovered) return [[key, rateSource(install, source, served, state.sources[key])]];
      return [[key, { trust: isLastWritten(source, ingresses) ? 'guess' : 'contradicted', record: { names: [] } }]];
    }),
  );
}

/** The installs that all write to an Ingress's status, if they publish different addresses. */
function rivalsFor(ingress: Ingress, { map, scope }: StatusInput): Install[] | undefined {
  if (map.installs.length < 2) return undefined;
  const writers = installsServing(scope, map.installs, map.ingressClasses).filter(
    (install) => !install.scaledToZero && install.publishes.type !== 'nothing' && !map.whyNotServing(install, ingress),
  );
  return writers.some(({ publishes }) => !isEqual(publishes, writers[0]?.publishes)) ? writers : undefined;
}

/**
 * True when the warden may only fill an empty status. An unconfirmed source may replace an address only if the same
 * source used to publish it.
 */
function mayOnlyFill(
  { statusAddresses }: Ingress,
  { fillOnly, install }: ClassEntry,
  { sources }: StatusInput,
): boolean {
  const { trust = 'confirmed', record } = (install && sources.get(labelOf(install.workload))) ?? {};
  return (
    fillOnly === true ||
    install?.isSourceUnproven === true ||
    (trust !== 'confirmed' && !isSubset(record?.names ?? [], namesIn(statusAddresses)))
  );
}

/**
 * Returns who serves an Ingress of this class. Undefined when an install of another class serves it, or when the
 * class's own install has no pods and so publishes nothing.
 */
export function servingInClass(ingress: Ingress, input: StatusInput): ObjectServing | Unserved | undefined {
  const { map, installs, scope, sources } = input;
  const entries = map.classes.get(scope) ?? [];
  function whyNot({ config, install }: ClassEntry): string | undefined {
    const byInstall = install && map.whyNotServing(install, ingress);
    const byParameter = map.whyNotWatching(config, ingress.namespace);
    return byInstall ?? (byParameter && `according to the cluster's parameter, its controller ${byParameter}`);
  }
  const entry = entries.find((other) => !whyNot(other));
  if (!entry) {
    const isOurs = (install: Install): boolean => entries.some((own) => own.install === install);
    if (map.installs.some((install) => !isOurs(install) && !map.whyNotServing(install, ingress))) return undefined;
    return {
      whyUnserved: compact(entries.map(whyNot)).join('; '),
      source: entries[0] && sourceOfEntry(entries[0], input),
    };
  }
  const rivals = rivalsFor(ingress, input);
  if (rivals) return { rivals };
  const { install } = entry;
  const isGone =
    !install &&
    installs.gone.some((old) => publishesSame(entry.config, old.install) && !map.whyNotServing(old.install, ingress));
  const controller = map.controllerOf(entry);
  if (!controller || isGone || install?.scaledToZero) return undefined;

  const source = sourceOfEntry(entry, input);
  const isContradicted = install && sources.get(labelOf(install.workload))?.trust === 'contradicted';
  return {
    by: 'class',
    controller,
    source: isContradicted && !hasAddress(ingress) ? undefined : source,
    fillOnly: mayOnlyFill(ingress, entry, input),
    onlyIfRouted: map.profileOf(controller)?.publishesOnlyRouted,
  };
}

export function resolveInClass(
  { uid, generation }: Ingress,
  { source, onlyIfRouted }: ObjectServing,
  { state, goneNames }: StatusInput,
): AddressResolution {
  const addresses = source?.addresses ?? [];
  if (namesIn(addresses).some((name) => goneNames.includes(name))) return { addresses: [] };
  if (onlyIfRouted && addresses.length > 0 && state.routed[uid] !== generation)
    return {
      unrouted: {
        reason: 'its controller publishes only routes that it has loaded, and has not been seen to load this version',
      },
    };
  return { addresses };
}
