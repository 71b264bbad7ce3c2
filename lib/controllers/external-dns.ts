import { compact, uniq } from 'es-toolkit';
import * as z from 'zod';
import { plainDnsName } from '../aws/dns-names.js';
import type { DnsRecord } from '../aws/model.js';
import type { Owner } from '../kube/model.js';
import { labelOf } from '../kube/model.js';
import type { Container, Workload } from '../kube/workload-model.js';
import { indexBy } from '../util/collections.js';
import { Flags, isUnresolved, programOf } from './profiles/flags.js';

// external-dns writes DNS records for Kubernetes objects, and marks each as its own with a TXT record.

/**
 * Returns the DNS targets in an object's external-dns `target` annotation. Any annotation prefix matches, since the
 * prefix is configurable.
 */
export const externalDnsTargetsOf = ({ annotations }: Owner): string[] =>
  Object.entries(annotations).flatMap(([key, value]) => (key.endsWith('/target') ? value.split(',') : []));

const txtNamingSchema = z.object({ prefix: z.string(), suffix: z.string(), wildcardReplacement: z.string() });

type TxtNaming = z.infer<typeof txtNamingSchema>;

export const externalDnsSchema = z.object({
  /** The workload in words, such as "Deployment dns/external-dns". */
  workload: z.string(),
  /** The owner in the install's TXT records. Not set if it writes no readable TXT record, or the flag is hidden. */
  ownerId: z.string().optional(),
  /** Not set if a flag that shapes the names of the TXT records is hidden. */
  txtNaming: txtNamingSchema.optional(),
  provider: z.string().optional(),
  /** The role through which the install writes to Route 53. */
  roleArn: z.string().optional(),
  /** Set if the workload does not show where the install writes. */
  whyDestinationUnknown: z.string().optional(),
});

/** One install of external-dns, as its workload shows it. */
export type ExternalDns = z.infer<typeof externalDnsSchema>;

const variableOf = (flag: string): string => `EXTERNAL_DNS_${flag.toUpperCase().replaceAll('-', '_')}`;

const OWN_FLAGS = ['txt-owner-id', 'txt-prefix', 'txt-suffix'];
const SOURCES = /^(ingress|service|crd|gateway-\w+|istio-\w+|contour-httpproxy|traefik-proxy|kong-tcpingress)$/m;

/** Images are often mirrored under another name, so the flags count too. */
const isExternalDns = (container: Container, flags: Flags): boolean =>
  programOf(container) === 'external-dns' ||
  /(^|\/)external-dns([:@][^/]*)?$/.test(container.image) ||
  OWN_FLAGS.some((name) => flags.has(name)) ||
  (flags.has('provider') && (flags.has('aws-assume-role') || SOURCES.test(flags.get('source') ?? '')));

function whyDestinationUnknown(flags: Flags): string | undefined {
  if (!flags.get('provider') || isUnresolved([flags.get('provider'), flags.get('aws-assume-role')]))
    return 'its workload does not show its provider or its role';
  return (flags.list('aws-profile')?.length ?? 0) > 1 ? 'each of its AWS profiles may be another account' : undefined;
}

function settingsOf(flags: Flags): Omit<ExternalDns, 'workload'> {
  const isHidden = (name: string): boolean => isUnresolved(flags.get(name)) || flags.mayBeSetByEnvFrom(name);
  const namingFlags = ['txt-prefix', 'txt-suffix', 'txt-wildcard-replacement'];
  const [prefix = '', suffix = '', wildcardReplacement = ''] = namingFlags.map((name) =>
    flags.get(name)?.toLowerCase(),
  );
  const writesTxt = (flags.get('registry') ?? 'txt') === 'txt' && !flags.isOn('txt-encrypt-enabled');
  return {
    ownerId: writesTxt && !isHidden('txt-owner-id') ? (flags.get('txt-owner-id') ?? 'default') : undefined,
    txtNaming: namingFlags.some(isHidden) ? undefined : { prefix, suffix, wildcardReplacement },
    provider: flags.get('provider'),
    roleArn: flags.get('aws-assume-role'),
    whyDestinationUnknown: whyDestinationUnknown(flags),
  };
}

/** Returns the installs of external-dns that one workload runs. */
export const externalDnsIn = (workload: Workload): ExternalDns[] =>
  workload.containers.flatMap((container) => {
    const flags = new Flags(container, variableOf);
    if (!isExternalDns(container, flags)) return [];
    const isScript = ['sh', 'bash'].includes(programOf(container));
    const settings = isScript ? { whyDestinationUnknown: 'a shell script starts it' } : settingsOf(flags);
    return [{ workload: labelOf(workload), ...settings }];
  });

/** True when an install writes to Route 53's hosted zones. `aws-sd` is Cloud Map, and a webhook can be anything. */
export const writesToRoute53 = ({ provider }: ExternalDns): boolean => provider === 'aws';

/** What a TXT ownership record says. `resource` is a Kubernetes object, such as ingress/shop/web. */
interface TxtOwnership {
  ownerId?: string;
  resource?: string;
}

/** Returns undefined for any record but a TXT ownership record of external-dns. */
export function ownershipIn({ type, values }: DnsRecord): TxtOwnership | undefined {
  const labels = type === 'TXT' ? values.flatMap((value) => value.replaceAll('"', '').split(',')) : [];
  const valueAfter = (key: string): string | undefined =>
    labels.find((text) => text.startsWith(key))?.slice(key.length);
  return labels.includes('heritage=external-dns')
    ? { ownerId: valueAfter('external-dns/owner='), resource: valueAfter('external-dns/resource=') }
    : undefined;
}

const MANAGED_TYPES = ['A', 'AAAA', 'CNAME'];
const TYPE_TEMPLATE = '%{record_type}';
const STARTS_WITH_TYPE = /^(a|aaaa|cname|ns|mx|srv|txt|naptr|ptr)-/;

/** Returns every name that a release of external-dns gives to the TXT record of `record`. */
function txtNamesOf({ name, type, target }: DnsRecord, { prefix, suffix, wildcardReplacement }: TxtNaming): string[] {
  const [first = '', ...parent] = plainDnsName(name).split('.');
  const label = first === '*' ? wildcardReplacement || first : first;
  const nameWith = (middle: string, typeName: string): string =>
    [`${prefix}${middle}${suffix}`.replaceAll(TYPE_TEMPLATE, typeName), ...parent].join('.');
  // Up to 0.21, external-dns calls an alias record a CNAME.
  const typeNames = uniq(compact([type.toLowerCase(), target && 'cname']));
  if (`${prefix}${suffix}`.includes(TYPE_TEMPLATE)) return typeNames.map((typeName) => nameWith(label, typeName));
  // Up to 0.17 there is also a name without the type. For `a-web`, that name would be the TXT record of `web`.
  const untyped = STARTS_WITH_TYPE.test(label) ? [] : [nameWith(label, '')];
  return [...typeNames.map((typeName) => nameWith(`${typeName}-${label}`, '')), ...untyped];
}

/** The key includes the set identifier: a name can have several record sets, each with its own TXT record. */
const keyOf = (name: string, { setIdentifier = '' }: DnsRecord): string => `${name} ${setIdentifier}`;

/**
 * Returns a lookup of the Kubernetes object for which one of `installs` keeps a record of the zone.
 *
 * TXT records outlive the records that they marked, so a TXT record counts only under the exact name that the install's
 * flags give, and with the install's owner id. If a name has several TXT records, all must agree. When in doubt, a
 * record counts as made by hand, which holds the deletion of its load balancer.
 */
export function externalDnsResourceFinder(
  zone: DnsRecord[],
  installs: ExternalDns[],
): (record: DnsRecord) => string | undefined {
  const txtRecords = indexBy(zone, (txt) => (txt.type === 'TXT' ? [keyOf(plainDnsName(txt.name), txt)] : []));
  function resourceFor(record: DnsRecord, { ownerId, txtNaming }: ExternalDns): string | undefined {
    if (!ownerId || !txtNaming || !MANAGED_TYPES.includes(record.type)) return undefined;
    const marks = compact(
      txtNamesOf(record, txtNaming)
        .flatMap((name) => txtRecords.get(keyOf(name, record)) ?? [])
        .map(ownershipIn),
    );
    const resource = marks[0]?.resource;
    return marks.every((mark) => mark.ownerId === ownerId && mark.resource === resource) ? resource : undefined;
  }
  return (record) => {
    const resources = uniq(compact(installs.filter(writesToRoute53).map((install) => resourceFor(record, install))));
    return resources.length === 1 ? resources[0] : undefined;
  };
}
