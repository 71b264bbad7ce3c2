import pMap from 'p-map';
import * as z from 'zod';
import type { ParameterStore } from '../aws/parameter-store.js';
import type { Fleet, FleetMemory } from '../config/fleet.js';
import { givenIdsSchema, parseFleet } from '../config/fleet.js';
import type { ClusterLister, FleetRule, Listings, ListingTarget } from '../config/fleet-rule.js';
import { listingsSchema, listingTargetsOf } from '../config/fleet-rule.js';
import type { Home } from '../config/model.js';
import { pagingStateSchema } from '../findings/delivery/incidents.js';
import { readState, stateKey } from '../store/leased-state.js';
import type { Table } from '../store/table.js';
import { messageOf } from '../util/text.js';

// Where clusters come from: their own parameters, and the fleets' listings of EKS.

export const FLEET_PARTITION = 'fleet';
export const DISPATCH_LEASE = 'dispatch';

/** What the dispatcher carries from tick to tick. */
export const dispatchStateSchema = z.object({
  listings: listingsSchema.default({}),
  givenIds: givenIdsSchema.default([]),
  pages: pagingStateSchema.prefault({}),
  /** The ids of the parameters that are or were valid with cleanup off. Their clusters have no record. */
  unrecorded: z.array(z.string()).default([]),
  /** The format that the table is marked with; see FORMAT_MARK. */
  markedFormat: z.number().optional(),
});

export const readParameters = async (store: ParameterStore, prefix: string, home: Home): Promise<Fleet> =>
  parseFleet(await store.clusters(prefix), home, await store.fleets(prefix));

export const readFleetMemory = (table: Table | undefined, { rules }: Fleet): Promise<FleetMemory> =>
  readState(rules.length > 0 ? table : undefined, stateKey(FLEET_PARTITION, DISPATCH_LEASE), dispatchStateSchema);

/**
 * Lists again each account and region that was last listed before `dueBefore`. A failed listing keeps its last
 * clusters.
 */
export async function refreshListings(
  rules: FleetRule[],
  before: Listings,
  list: ClusterLister,
  { now, dueBefore }: { now: number; dueBefore: number },
): Promise<Listings> {
  async function refresh(target: ListingTarget): Promise<[string, Listings[string]]> {
    const known = before[target.key] ?? { clusters: [] };
    if ((known.at ?? 0) > dueBefore) return [target.key, known];
    try {
      return [target.key, { at: now, clusters: await list(target, known.clusters) }];
    } catch (error) {
      return [target.key, { ...known, error: messageOf(error) }];
    }
  }
  return Object.fromEntries(await pMap(listingTargetsOf(rules), refresh, { concurrency: 8 }));
}
