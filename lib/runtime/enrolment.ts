import pMap from 'p-map';
import * as z from 'zod';
import type { ParameterStore } from '../aws/parameter-store.js';
import type { Fleet } from '../config/fleet.js';
import { parseFleet } from '../config/fleet.js';
import type { ClusterLister, FleetRule, ListingScope, Listings } from '../config/fleet-rule.js';
import { listingScopesOf, listingsSchema, scopeKeyOf } from '../config/fleet-rule.js';
import type { Home } from '../config/model.js';
import type { Finding } from '../findings/model.js';
import type { StateFormat } from '../store/leased-state.js';
import { readState, stateKey } from '../store/leased-state.js';
import type { Table } from '../store/table.js';
import { present } from '../util/collections.js';
import { messageOf } from '../util/text.js';

// Where clusters come from: their own parameters, and the fleets' listings of EKS.

export const FLEET_PARTITION = 'fleet';
export const DISPATCH_LEASE = 'dispatch';

/** What the dispatcher carries from tick to tick. */
export interface DispatchState {
  listings: Listings;
}

export const DISPATCH_FORMAT: StateFormat<DispatchState> = {
  schema: z.object({ listings: listingsSchema.default({}) }),
  toStored: (state) => state,
};

export const readParameters = async (store: ParameterStore, prefix: string, home: Home): Promise<Fleet> =>
  parseFleet(await store.clusters(prefix), home, await store.fleets(prefix));

export async function readListings(table: Table | undefined, { rules }: Fleet): Promise<Listings> {
  return rules.length > 0
    ? (await readState(table, stateKey(FLEET_PARTITION, DISPATCH_LEASE), DISPATCH_FORMAT)).listings
    : {};
}

/** Lists again each scope that was last listed before `dueBefore`. One that fails keeps what it had. */
export async function refreshListings(
  rules: FleetRule[],
  before: Listings,
  list: ClusterLister,
  { now, dueBefore }: { now: number; dueBefore: number },
): Promise<Listings> {
  async function refresh(scope: ListingScope): Promise<[string, Listings[string]]> {
    const known = before[scope.key] ?? { clusters: [] };
    if ((known.at ?? 0) > dueBefore) return [scope.key, known];
    try {
      return [scope.key, { at: now, clusters: await list(scope, known.clusters) }];
    } catch (error) {
      return [scope.key, { ...known, error: messageOf(error) }];
    }
  }
  return Object.fromEntries(await pMap(listingScopesOf(rules), refresh, { concurrency: 8 }));
}

export function describeUnlisted(rules: FleetRule[], listings: Listings): Finding[] {
  return rules.flatMap((rule): Finding[] => {
    const evidence = rule.regions.flatMap((region) =>
      present([listings[scopeKeyOf(rule, region)]?.error]).map((error) => `${region}: ${error}`),
    );
    if (evidence.length === 0) return [];
    return [
      {
        kind: 'fleet-unlisted',
        subject: { type: 'parameter', name: rule.parameter },
        summary: "The fleet's clusters cannot be listed, so none is enrolled or dropped.",
        evidence,
        next: 'Let the role call eks:ListClusters and eks:DescribeCluster there. For another account, check its trust policy and assumableRoles.',
      },
    ];
  });
}
