import { memoize } from 'es-toolkit';
import { plainDnsName } from '../../aws/dns-names.js';
import type { DnsRecord } from '../../aws/model.js';
import type { Owner } from '../../kube/model.js';
import { indexBy } from '../../util/collections.js';

// external-dns writes DNS records for Kubernetes objects, and marks each as its own with a TXT record.

/** The names that an object's target annotation sends its DNS records to. The annotation's prefix can be configured. */
export const externalDnsTargetsOf = ({ annotations }: Owner): string[] =>
  Object.entries(annotations).flatMap(([key, value]) => (key.endsWith('/target') ? value.split(',') : []));

const RESOURCE_LABEL = 'external-dns/resource=';
const KEPT_TYPES = ['A', 'AAAA', 'CNAME'];

/** The object that a TXT record of external-dns says it is for, such as ingress/shop/web. */
function resourceIn({ type, values }: DnsRecord): string | undefined {
  const labels = type === 'TXT' ? values.flatMap((value) => value.replaceAll('"', '').split(',')) : [];
  const label = labels.includes('heritage=external-dns')
    ? labels.find((text) => text.startsWith(RESOURCE_LABEL))
    : undefined;
  return label?.slice(RESOURCE_LABEL.length);
}

/** One name can have several sets of records, each with a TXT record of its own. */
const keyOf = (parent: string[], { setIdentifier = '' }: DnsRecord): string => `${parent.join('.')} ${setIdentifier}`;

/** The longest part of a text that is one of the keys. With two of that length, there is no `item`. */
function longestKeyIn<T>(text: string, items: ReadonlyMap<string, T>): { length: number; item?: T } {
  for (let length = text.length; length > 0; length--) {
    const parts = new Set<string>();
    for (let at = 0; at + length <= text.length; at++)
      if (items.has(text.slice(at, at + length))) parts.add(text.slice(at, at + length));
    const [part = '', rival] = parts;
    if (parts.size > 0) return { length, item: rival ? undefined : items.get(part) };
  }
  return { length: 0 };
}

/**
 * The records of one zone that external-dns keeps, each with the object that it is kept for.
 *
 * A TXT record is named like its record, with `--txt-prefix`, the record's type or `--txt-suffix` around the first
 * label. We cannot see those flags, so a TXT record counts for the longest name that fits. In doubt a record is not
 * external-dns's, since that one holds a stack.
 */
export function recordsKeptByExternalDns(zone: DnsRecord[]): Map<DnsRecord, string> {
  const labelsOf = ({ name }: DnsRecord): string[] => plainDnsName(name).split('.');
  const byParent = indexBy(zone, (record) =>
    KEPT_TYPES.includes(record.type) ? [keyOf(labelsOf(record).slice(1), record)] : [],
  );
  const byLabelUnder = memoize((parent: string) =>
    indexBy(byParent.get(parent) ?? [], (record) => {
      const [label = ''] = labelsOf(record);
      // For `*`, `--txt-wildcard-replacement` is nearly always "wildcard".
      return label === '*' ? ['*', 'wildcard'] : [label];
    }),
  );
  function recordsOf(txt: DnsRecord): DnsRecord[] {
    const labels = labelsOf(txt);
    for (const [index, label] of labels.entries()) {
      const parent = keyOf(labels.slice(index + 1), txt);
      const found = byParent.has(parent) ? longestKeyIn(label, byLabelUnder(parent)) : undefined;
      if (found?.length) return found.item ?? [];
    }
    return [];
  }

  const kept = new Map<DnsRecord, string>();
  for (const txt of zone) {
    const resource = resourceIn(txt);
    if (resource) for (const record of recordsOf(txt)) kept.set(record, resource);
  }
  return kept;
}
