import { compact, memoize, once } from 'es-toolkit';
import pMap from 'p-map';
import { toFailedRead } from '../../../aws/errors.js';
import { CLOUDFRONT_READS } from '../../../aws/iam-actions.js';
import type { LoadBalancer } from '../../../aws/model.js';
import { tryRead } from '../../../kube/failed-calls.js';
import { readRoutes } from '../../../kube/gateway-api.js';
import type { Owner } from '../../../kube/model.js';
import type { FailedRead } from '../../../util/read.js';
import { count } from '../../../util/text.js';
import type { Clock } from '../../../util/time.js';
import type { DnsPointers, Stack } from '../model.js';
import { loadBalancersOf } from '../model.js';
import { unreadDestinationsOf } from '../ownership/dns-coverage.js';
import type { Zone } from '../ownership/dns-graph.js';
import { DnsGraph, externalDnsNameOf } from '../ownership/dns-graph.js';
import { ownerKindOf } from '../ownership/kinds/index.js';
import type { CleanupContext } from './context.js';
import type { DnsAccount } from './dns-accounts.js';
import { inAccount } from './dns-accounts.js';
import type { ZonesRead } from './hosted-zones.js';
import { readZones } from './hosted-zones.js';

/** Each account has its own quota, so several are read at once. */
const ACCOUNTS_AT_ONCE = 5;

/** With `fresh`, nothing is taken from another run's copy of the hosted zones. */
export interface Freshness {
  fresh: boolean;
}

/** All the DNS of a cluster's accounts, and how it was read. */
type DnsView = Omit<DnsPointers, 'found'> & { graph: DnsGraph };

const listOrUnread = <T>(
  what: string,
  list: Promise<T[]>,
  actions: string[],
): Promise<{ items: T[]; unread: FailedRead[] }> =>
  list.then(
    (items) => ({ items, unread: [] }),
    (error: unknown) => ({ items: [], unread: [toFailedRead(what, error, actions)] }),
  );

/** Returns a reader of DNS that reads each account's Route 53 and CloudFront at most once. */
function dnsViewReader(
  context: CleanupContext,
  owners: Owner[],
  clock: Clock,
): (freshness: Freshness) => Promise<DnsView> {
  const known = new Map<DnsAccount, ZonesRead>();
  const originsIn = memoize(({ reader }: DnsAccount) =>
    listOrUnread('CloudFront', reader.cloudFrontOrigins(), CLOUDFRONT_READS),
  );

  async function zonesIn(account: DnsAccount, { fresh }: Freshness): Promise<ZonesRead> {
    let read = known.get(account) ?? (fresh ? undefined : await context.sharedZones(account));
    if (!read || (fresh && read.isCopy)) read = await readZones(account, clock);
    known.set(account, read);
    return read;
  }

  async function readView(freshness: Freshness): Promise<DnsView> {
    const reads = await pMap(
      context.dnsAccounts,
      async (account) => ({
        account,
        route53: await zonesIn(account, freshness),
        cloudFront: await originsIn(account),
      }),
      { concurrency: ACCOUNTS_AT_ONCE },
    );
    const labelOf = ({ id, isOther }: DnsAccount): Pick<Zone, 'account'> => ({ account: isOther ? id : undefined });
    const zones = reads.flatMap(({ account, route53 }) =>
      route53.zones.map((zone) => ({ ...zone, ...labelOf(account) })),
    );
    const origins = reads.flatMap(({ account, cloudFront }) =>
      cloudFront.items.map((origin) => ({ ...origin, ...labelOf(account) })),
    );
    const externalDns = await context.externalDns();
    const hasAllZones = reads.every(({ route53 }) => route53.unread.length === 0);
    return {
      graph: new DnsGraph(zones, origins, owners, externalDns.installs),
      unread: reads.flatMap(({ account, route53, cloudFront }) =>
        [...route53.unread, ...cloudFront.unread].map((failure) => inAccount(account, failure)),
      ),
      read: reads.flatMap(({ account, route53, cloudFront }) => {
        const services = compact([
          route53.unread.length === 0 && `Route 53 (${count(route53.zones.length, 'zone')})`,
          cloudFront.unread.length === 0 && 'CloudFront',
        ]);
        return services.length > 0 ? [`${services.join(' and ')} of account ${account.id}`] : [];
      }),
      elsewhere: unreadDestinationsOf(externalDns, {
        accounts: context.dnsAccounts.map(({ id }) => id),
        zones: hasAllZones ? zones : undefined,
      }),
      isFromCopy: reads.some(({ route53 }) => route53.isCopy) || undefined,
    };
  }

  let view: DnsView | undefined;
  return async (freshness) => {
    if (!view || (freshness.fresh && view.isFromCopy)) view = await readView(freshness);
    return view;
  };
}

/** Finds what points at a stack. Nothing is read until a stack has a load balancer. */
export function dnsPointerFinder(
  context: CleanupContext,
  owners: Owner[],
  clock: Clock,
): (stack: Stack, freshness: Freshness) => Promise<DnsPointers> {
  const { cloud, facts } = context;
  const readView = dnsViewReader(context, owners, clock);
  const readInterfaces = once(() =>
    listOrUnread("the NLBs' addresses", cloud.interfacesIn(facts.vpcId), ['ec2:DescribeNetworkInterfaces']),
  );

  // While the routes are unread, each counts as live, so its record holds the stack. A deleted cluster has none.
  const readLiveRoutes = once(async () => {
    const { value: routes } = context.apiServer ? await tryRead(readRoutes(context.apiServer.kube)) : { value: [] };
    return routes && new Set(routes.filter(({ terminatingSince }) => !terminatingSince).map(externalDnsNameOf));
  });

  return async (stack, freshness) => {
    const loadBalancers = loadBalancersOf(stack);
    if (loadBalancers.length === 0) return { found: [], unread: [] };
    const { graph, ...view } = await readView(freshness);
    // Only an NLB's addresses are static, so only its network interfaces are looked up.
    const interfaces = loadBalancers.some(({ type }) => type === 'network')
      ? await readInterfaces()
      : { items: [], unread: [] };
    const liveRoutes = ownerKindOf(stack.id)?.objectKind === 'Gateway' ? await readLiveRoutes() : undefined;
    const addressesOf = ({ id, type, addresses }: LoadBalancer): string[] => [
      ...addresses,
      ...interfaces.items
        .filter(({ description }) => type === 'network' && description === `ELB ${id.split(':loadbalancer/')[1]}`)
        .flatMap((own) => own.addresses),
    ];
    return {
      ...view,
      found: loadBalancers.flatMap((loadBalancer) =>
        graph.pointersAt(stack, loadBalancer, addressesOf(loadBalancer), liveRoutes),
      ),
      unread: [...view.unread, ...interfaces.unread],
    };
  };
}
