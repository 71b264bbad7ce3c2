import { plainDnsName } from '../aws/dns-names.js';
import type { DnsRecord } from '../aws/model.js';
import type { Owner } from '../kube/model.js';
import { indexBy } from '../util/collections.js';

// external-dns writes DNS records for Kubernetes objects, and marks each as its own with a TXT record.

/** The names that an object's target annotation sends its DNS records to. The annotation's prefix can be configured. */
export const externalDnsTargetsOf = ({ annotations }: Owner): string[] =>
  Object.entries(annotations).flatMap(([key, value]) => (key.endsWith('/target') ? value.split(',') : []));

/**
 * What surrounds a record's first label in the name of its TXT record: `--txt-prefix` and the record's type before it,
 * `--txt-suffix` after it. We cannot see those flags, so the affix has to be told from the names.
 */
interface Affix {
  before: string;
  after: string;
}

const STARTS_WITH_TYPE = /^(a|aaaa|cname)-/;
const ENDS_WITH_TYPE = /(^|[-._])(a|aaaa|cname)[-._]$/;

/** A record's first label, as it may appear in a TXT record's name, and the rest of its name. */
function splitName({ name }: DnsRecord): { labels: string[]; rest: string } {
  const [label = '', ...rest] = plainDnsName(name).split('.');
  // For `*`, `--txt-wildcard-replacement` is nearly always "wildcard".
  return { labels: label === '*' ? ['*', 'wildcard'] : [label], rest: `.${rest.join('.')}` };
}

function affixesBetween(txt: DnsRecord, record: DnsRecord): Affix[] {
  const { labels, rest } = splitName(record);
  const name = plainDnsName(txt.name);
  if (txt.setIdentifier !== record.setIdentifier || !name.endsWith(rest)) return [];
  const head = name.slice(0, -rest.length);
  return labels.flatMap((label) =>
    [...head].flatMap((_, at) =>
      head.startsWith(label, at) ? [{ before: head.slice(0, at), after: head.slice(at + label.length) }] : [],
    ),
  );
}

/** `cname-api-web` could be for `web` with a prefix, or left over from `api-web`. These forms have one reading only. */
function isUnambiguous({ before, after }: Affix): boolean {
  if (after !== '') return false;
  const prefix = before.replace(ENDS_WITH_TYPE, '$1');
  return before === '' || (prefix !== before && !STARTS_WITH_TYPE.test(prefix));
}

const labelsOf = ({ values }: DnsRecord): string[] => values.flatMap((value) => value.replaceAll('"', '').split(','));

/** Which records of one zone external-dns keeps. In doubt a record is not its, since that one holds a stack. */
export class ExternalDnsRegistry {
  private readonly txtRecords: DnsRecord[];
  private readonly records: DnsRecord[];

  constructor(zone: DnsRecord[]) {
    this.txtRecords = zone.filter(
      (record) => record.type === 'TXT' && labelsOf(record).includes('heritage=external-dns'),
    );
    this.records = zone.filter(({ type }) => ['A', 'AAAA', 'CNAME'].includes(type));
  }

  /** `resource` is the load balancer's owner as external-dns names it: `ingress/shop/web`. */
  keeps(record: DnsRecord, resource: string): boolean {
    return this.txtRecords.some((txt) =>
      this.affixesIfItsOwn(txt, record).some(
        (affix) =>
          isUnambiguous(affix) ||
          labelsOf(txt).includes(`external-dns/resource=${resource}`) ||
          this.isUsedForAnother(affix, record),
      ),
    );
  }

  /** A TXT record that fits several records belongs to the one with the longest name. */
  private affixesIfItsOwn(txt: DnsRecord, record: DnsRecord): Affix[] {
    const affixes = affixesBetween(txt, record);
    const fitsBetter = (other: DnsRecord): boolean =>
      other.name.length > record.name.length && affixesBetween(txt, other).length > 0;
    return affixes.length > 0 && !this.records.some(fitsBetter) ? affixes : [];
  }

  private isUsedForAnother({ before, after }: Affix, record: DnsRecord): boolean {
    const txtByName = indexBy(this.txtRecords, ({ name }) => [plainDnsName(name)]);
    return this.records.some((other) => {
      const { labels, rest } = splitName(other);
      const fitting = labels.flatMap((label) => txtByName.get(`${before}${label}${after}${rest}`) ?? []);
      return other.name !== record.name && fitting.some((txt) => this.affixesIfItsOwn(txt, other).length > 0);
    });
  }
}
