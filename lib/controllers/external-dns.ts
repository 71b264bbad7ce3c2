import { memoize } from 'es-toolkit';
import { plainDnsName } from '../aws/dns-names.js';
import type { DnsRecord } from '../aws/model.js';
import type { Owner } from '../kube/model.js';
import { indexBy } from '../util/collections.js';

// external-dns writes DNS records for Kubernetes objects, and marks each as its own with a TXT record.

/**
 * Returns the DNS targets in an object's external-dns `target` annotation. Any annotation prefix matches, since the
 * prefix is configurable.
 */
export const externalDnsTargetsOf = ({ annotations }: Owner): string[] =>
  Object.entries(annotations).flatMap(([key, value]) => (key.endsWith('/target') ? value.split(',') : []));

const RESOURCE_LABEL = 'external-dns/resource=';
const MANAGED_TYPES = ['A', 'AAAA', 'CNAME'];

/** Returns the object that an external-dns TXT ownership record names, such as ingress/shop/web. */
function resourceIn({ type, values }: DnsRecord): string | undefined {
  const labels = type === 'TXT' ? values.flatMap((value) => value.replaceAll('"', '').split(',')) : [];
  const label = labels.includes('heritage=external-dns')
    ? labels.find((text) => text.startsWith(RESOURCE_LABEL))
    : undefined;
  return label?.slice(RESOURCE_LABEL.length);
}

/** The key includes the set identifier: a name can have several record sets, each with its own TXT record. */
const keyOf = (parent: string[], { setIdentifier = '' }: DnsRecord): string => `${parent.join('.')} ${setIdentifier}`;

/** Finds the longest substring of `text` that is a key of `items`. If two keys tie, `item` is undefined. */
function longestKeyIn<T>(text: string, items: ReadonlyMap<string, T>): { length: number; item?: T } {
  for (let length = text.length; length > 0; length--) {
    const parts = new Set<string>();
    for (let at = 0; at + length <= text.length; at++)
      if (items.has(text.slice(at, at + length))) parts.add(text.slice(at, at + length));
    const [part = '', tiedPart] = parts;
    if (parts.size > 0) return { length, item: tiedPart ? undefined : items.get(part) };
  }
  return { length: 0 };
}

/**
 * Returns the records of one zone that external-dns manages, each with the Kubernetes object that it belongs to.
 *
 * A TXT ownership record has the name of the record that it marks, with `--txt-prefix`, the record's type or
 * `--txt-suffix` around the first label. We cannot see those flags, so a TXT record is matched to the longest name that
 * fits. When in doubt, a record is treated as not managed by external-dns, which is safer because an unmanaged
 * record blocks the deletion of a stack.
 */
export function recordsManagedByExternalDns(zone: DnsRecord[]): Map<DnsRecord, string> {
  const labelsOf = ({ name }: DnsRecord): string[] => plainDnsName(name).split('.');
  const byParent = indexBy(zone, (record) =>
    MANAGED_TYPES.includes(record.type) ? [keyOf(labelsOf(record).slice(1), record)] : [],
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

  const managed = new Map<DnsRecord, string>();
  for (const txt of zone) {
    const resource = resourceIn(txt);
    if (resource) for (const record of recordsOf(txt)) managed.set(record, resource);
  }
  return managed;
}
