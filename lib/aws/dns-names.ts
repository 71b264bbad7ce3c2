import { isIP } from 'node:net';
import { compact, uniq } from 'es-toolkit';
import type { DnsRecord } from './model.js';

/** In lower case, without the trailing dot, and with Route 53's octal escapes decoded. */
export const plainDnsName = (name: string): string =>
  name
    .trim()
    .replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)))
    .toLowerCase()
    .replace(/\.$/, '');

/**
 * The DNS names of the load balancers that a name could stand for.
 * ELB also answers with one more label in front: `dualstack.`, `ipv6.` or an Availability Zone.
 */
export function loadBalancerNamesFor(name: string): string[] {
  const plain = plainDnsName(name);
  return uniq([plain, plain.slice(plain.indexOf('.') + 1)]).filter(Boolean);
}

/** The types whose values hold a name or an address that clients go on to. */
const LEADING_TYPES = ['A', 'AAAA', 'CNAME', 'HTTPS', 'SVCB', 'SRV', 'MX', 'NS'];

/** An IPv6 address has many spellings. One with a zone, as in fe80::1%eth0, is valid in no URL. */
export const plainAddress = (text: string): string =>
  isIP(text) === 6 && !text.includes('%') ? new URL(`http://[${text}]`).hostname.slice(1, -1) : plainDnsName(text);

/** The names and addresses that a record sends its clients to. */
export function destinationsOf({ type, target, values }: DnsRecord): string[] {
  const words = LEADING_TYPES.includes(type) ? values.flatMap((value) => value.split(/\s+/)) : [];
  return uniq(compact([target, ...words]).map(plainAddress));
}
