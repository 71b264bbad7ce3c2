import { difference, isEqual, isSubset, maxBy } from 'es-toolkit';
import type { Install } from '../../../../controllers/profiles/profile.js';
import type { Ingress } from '../../../../kube/model.js';
import { FIELD_MANAGER, namesIn } from '../../../../kube/model.js';
import type { StatusOutcome } from '../model.js';
import type { ScopeState, SourceRecord } from '../state.js';
import type { AddressSource } from './address-source.js';
import { isRight } from './address-source.js';

// What a controller's own writes show: whether a discovered source is right, and which Ingresses it has routed.

const MOST_NAMES = 20;

const isByController = ({ statusWriter }: Ingress): boolean =>
  statusWriter !== undefined && statusWriter.manager !== FIELD_MANAGER;

/**
 * How far a discovered source is trusted. `guess`: there is no evidence either way. `contradicted`: the controller has
 * written other addresses, and never this source's.
 */
export type Trust = 'confirmed' | 'guess' | 'contradicted';

/**
 * Rates a source against the statuses that its controller wrote. `served` lists the Ingresses that the install serves.
 */
export function rateSource(
  { publishes }: Install,
  source: AddressSource,
  served: Ingress[],
  before: SourceRecord | undefined,
): { trust: Trust; record: SourceRecord } {
  const written = served.filter((ingress) => isByController(ingress) && ingress.statusAddresses.length > 0);
  const isConfirmed =
    isEqual(before?.confirmed, publishes) || written.some(({ statusAddresses }) => isRight(statusAddresses, source));
  const current = namesIn(source.addresses);
  const names = [...difference(before?.names ?? [], current), ...current].slice(-MOST_NAMES);
  if (isConfirmed) return { trust: 'confirmed', record: { confirmed: publishes, names } };
  const isContradicted = written.some(({ statusAddresses }) => !isSubset(names, namesIn(statusAddresses)));
  return { trust: isContradicted ? 'contradicted' : 'guess', record: { names } };
}

/** True when the newest status that a controller wrote has this source's address. Older ones may be left over. */
export function isLastWritten(source: AddressSource, served: Ingress[]): boolean {
  const written = served.filter((ingress) => isByController(ingress) && ingress.statusAddresses.length > 0);
  const latestAt = maxBy(written, ({ statusWriter }) => statusWriter?.at ?? 0)?.statusWriter?.at;
  const latest = written.filter(({ statusWriter }) => statusWriter?.at === latestAt);
  return latest.length > 0 && latest.every(({ statusAddresses }) => isRight(statusAddresses, source));
}

/** Returns the Ingresses whose current generation the controller was seen to give an address. */
export function advanceRouted(before: ScopeState['routed'], outcomes: StatusOutcome[]): ScopeState['routed'] {
  const isRouted = ({ object, served, verdict }: StatusOutcome): boolean => {
    if (object.kind !== 'Ingress' || !served?.onlyIfRouted) return false;
    const isJustGiven =
      verdict.type === 'right' && isByController(object) && (object.statusWriter?.at ?? 0) >= object.changedAt;
    return isJustGiven || before[object.uid] === object.generation;
  };
  return Object.fromEntries(outcomes.filter(isRouted).map(({ object }) => [object.uid, object.generation]));
}
