import { isIP } from 'node:net';
import { compact, uniq } from 'es-toolkit';
import type { DnsRecord } from './model.js';

/** Normalises a DNS name: lower case, no trailing dot, and Route 53's octal escapes decoded. */
export const plainDnsName = (name: string): string =>
  name
    .trim()
    .replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)))
    .toLowerCase()
    .replace(/\.$/, '');

/**
 * Returns the load balancer DNS names that `name` could refer to: itself, and itself without its first label. ELB also
 * resolves names with one more label in front: `dualstack.`, `ipv6.` or an Availability Zone.
 */
export function loadBalancerNamesFor(name: string): string[] {
  const plain = plainDnsName(name);
  return uniq([plain, plain.slice(plain.indexOf('.') + 1)]).filter(Boolean);
}

/** The record types whose values hold a hostname or IP address that clients then connect to. */
const TYPES_WITH_DESTINATION = ['A', 'AAAA', 'CNAME', 'HTTPS', 'SVCB', 'SRV', 'MX', 'NS'];

/**
 * Normalises an IP address or hostname, since an IPv6 address has many spellings. An address with a zone id, as in
 * fe80::1%eth0, skips the URL parser, which would reject it.
 */
export const plainAddress = (text: string): string =>
  isIP(text) === 6 && !text.includes('%') ? new URL(`http://[${text}]`).hostname.slice(1, -1) : plainDnsName(text);

/** The names and addresses that a record sends its clients to. */
export function destinationsOf({ type, target, values }: DnsRecord): string[] {
  const words = TYPES_WITH_DESTINATION.includes(type) ? values.flatMap((value) => value.split(/\s+/)) : [];
  return uniq(compact([target, ...words]).map(plainAddress));
}

export const isElbName = (name: string): boolean => /\.elb\.([\w-]+\.)?amazonaws\.com(\.cn)?$/.test(name);
