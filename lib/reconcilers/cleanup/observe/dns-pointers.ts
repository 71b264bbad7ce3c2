import { once } from 'es-toolkit';
import { destinationsOf, loadBalancerNamesFor } from '../../../aws/dns-names.js';
import { toFailedRead } from '../../../aws/errors.js';
import { CLOUDFRONT_READS, ROUTE_53_READS } from '../../../aws/iam-actions.js';
import type { CloudReader, LoadBalancer } from '../../../aws/model.js';
import type { Owner } from '../../../kube/model.js';
import { OutOfTimeError } from '../../../util/deadline.js';
import type { FailedRead } from '../../../util/read.js';
import type { Clock } from '../../../util/time.js';
import { formatDuration, SECOND } from '../../../util/time.js';
import type { DnsPointer, DnsPointers, Stack } from '../model.js';
import { loadBalancersOf } from '../model.js';
import type { Zone } from '../ownership/dns-graph.js';
import { DnsGraph } from '../ownership/dns-graph.js';
import type { CleanupContext } from './context.js';

/**
 * The time limit for reading Route 53, which cannot be searched by target. At our request rate, this is enough for
 * about 450 zones or 135,000 records.
 */
const ROUTE_53_TIMEOUT = 90 * SECOND;

/** Reads all hosted zones. On a failure or timeout, adds to `unread` and returns the zones read so far. */
async function readZones(cloud: CloudReader, clock: Clock, unread: FailedRead[]): Promise<Zone[]> {
  const giveUpAt = clock.now() + ROUTE_53_TIMEOUT;
  const zones: Zone[] = [];
  let actions = ROUTE_53_READS;
  try {
    const listed = await cloud.hostedZones();
    actions = ['route53:ListResourceRecordSets'];
    for (const { id } of listed) {
      if (clock.now() > giveUpAt)
        throw new Error(`reading ${listed.length} hosted zones takes longer than ${formatDuration(ROUTE_53_TIMEOUT)}`);
      zones.push({ id, records: await cloud.dnsRecords(id) });
    }
  } catch (error) {
    unread.push(toFailedRead('Route 53', error, actions));
  }
  return zones;
}

/** Finds what points at a stack. Route 53 and CloudFront are read on first use, and only once. */
export function dnsPointerFinder(
  { cloud, facts, externalDns }: CleanupContext,
  owners: Owner[],
  clock: Clock,
): (stack: Stack) => Promise<DnsPointers> {
  const unread: FailedRead[] = [];
  const listOrRecordFailure = <T>(what: string, list: Promise<T[]>, actions: string[]): Promise<T[]> =>
    list.catch((error: unknown) => {
      unread.push(toFailedRead(what, error, actions));
      return [];
    });
  const readGraph = once(
    async () =>
      new DnsGraph(
        await readZones(cloud, clock, unread),
        await listOrRecordFailure('CloudFront', cloud.cloudFrontOrigins(), CLOUDFRONT_READS),
        owners,
        (await externalDns()).installs,
      ),
  );
  const readInterfaces = once(() =>
    listOrRecordFailure("the NLBs' addresses", cloud.interfacesIn(facts.vpcId), ['ec2:DescribeNetworkInterfaces']),
  );

  /** Returns a load balancer's IP addresses. Only an NLB's are static, so only its network interfaces are looked up. */
  async function addressesOf({ id, type, addresses }: LoadBalancer): Promise<string[]> {
    if (type !== 'network') return addresses;
    const own = (await readInterfaces()).filter(
      ({ description }) => description === `ELB ${id.split(':loadbalancer/')[1]}`,
    );
    return [...addresses, ...own.flatMap((found) => found.addresses)];
  }

  return async (stack) => {
    const found: DnsPointer[][] = [];
    for (const loadBalancer of loadBalancersOf(stack))
      found.push((await readGraph()).pointersAt(stack, loadBalancer, await addressesOf(loadBalancer)));
    return { found: found.flat(), unread: found.length > 0 ? [...unread] : [] };
  };
}

/** Returns a check of whether a known pointer still exists. After a failed read, every pointer counts as existing. */
export function pointerChecker(cloud: CloudReader): (pointer: DnsPointer) => Promise<boolean> {
  const origins = once(() => cloud.cloudFrontOrigins());
  async function exists(pointer: DnsPointer): Promise<boolean> {
    const isTarget = (name = ''): boolean =>
      pointer.address ? name === pointer.address : loadBalancerNamesFor(name).includes(pointer.target);
    if (pointer.source === 'cloudfront')
      return (await origins()).some(
        ({ distribution, domainName, endpointArn }) =>
          distribution === pointer.distribution && [domainName, endpointArn].some(isTarget),
      );
    return (await cloud.dnsRecords(pointer.zoneId, pointer.name)).some(
      (record) =>
        record.type === pointer.type &&
        record.setIdentifier === pointer.setIdentifier &&
        destinationsOf(record).some(isTarget),
    );
  }
  let failed = false;
  return async (pointer) => {
    try {
      return failed || (await exists(pointer));
    } catch (error) {
      if (error instanceof OutOfTimeError) throw error;
      failed = true;
      return true;
    }
  };
}
