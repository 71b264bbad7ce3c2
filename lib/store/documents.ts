import { createHash } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import * as z from 'zod';
import { indexBy } from '../util/collections.js';
import { SECOND } from '../util/time.js';
import { prefixToMigrateWith } from './migrations/format-1.js';
import { migrate } from './migrations/index.js';
import type { RawDocument } from './migrations/raw-document.js';
import type { Change, Item, Key, Table } from './table.js';
import { FORMAT } from './table.js';

/** A document up to this size is stored as plain JSON, readable in the DynamoDB console. A larger one is gzipped. */
const PLAIN_BYTES = 64_000;
/** A DynamoDB item holds at most 400 KB. */
const PART_LENGTH = 350_000;

export interface Stored<T> {
  value: T;
  /** How many items the document takes up. */
  parts: number;
  /** True when the document is stored in an older format, and so should be written again. */
  wasMigrated: boolean;
}

const digestOf = (body: string): string => createHash('sha256').update(body).digest('base64url');
const partKey = ({ pk, sk }: Key, index: number): Key => ({ pk, sk: index === 0 ? sk : `${sk}|${index}` });

/** Returns the changes that store a JSON value of any size. `oldParts` is how many items the previous version took. */
export function putDocument(
  key: Key,
  value: unknown,
  options: { oldParts?: number; expiresAt?: number } = {},
): Change[] {
  const json = JSON.stringify(value);
  const encoding = Buffer.byteLength(json) <= PLAIN_BYTES ? 'json' : 'gzip';
  const body = encoding === 'json' ? json : gzipSync(json).toString('base64');
  const parts = Math.ceil(body.length / PART_LENGTH);
  const shared = {
    format: FORMAT,
    document: key.sk,
    encoding,
    parts,
    digest: parts > 1 ? digestOf(body) : undefined,
    ttl: options.expiresAt && Math.ceil(options.expiresAt / SECOND),
  };
  return Array.from({ length: Math.max(parts, options.oldParts ?? 0) }, (_, part) =>
    part < parts
      ? {
          put: {
            ...partKey(key, part),
            ...shared,
            part,
            body: body.slice(part * PART_LENGTH, (part + 1) * PART_LENGTH),
          },
        }
      : { delete: partKey(key, part) },
  );
}

/** Puts a document together from its items. */
function assemble([sk, items]: [string, Item[]]): RawDocument {
  const [head] = items.sort((a, b) => Number(a.part) - Number(b.part));
  const format = Number(head?.format);
  if (!head || !(format <= FORMAT))
    throw new Error(
      `the table item ${sk} has format ${format}, which this release cannot read; upgrade ingress-warden`,
    );
  const body = items.map((item) => item.body).join('');
  // A query is not a transaction, so a reader without the lease can get a mix of parts from two versions.
  if (items.length !== head.parts || (items.length > 1 && digestOf(body) !== head.digest))
    throw new Error(`the table item ${sk} changed while it was read, or was edited by hand; try again`);
  const json = head.encoding === 'gzip' ? gunzipSync(Buffer.from(body, 'base64')).toString() : body;
  return { sk, format, parts: items.length, value: JSON.parse(json) };
}

function parse<T>({ sk, value }: RawDocument, schema: z.ZodType<T>): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new Error(
    `the table item ${sk} was edited by hand, or comes from a later release: ${z.prettifyError(parsed.error).slice(0, 300)}`,
  );
}

const byDocument = (items: Item[]): [sk: string, items: Item[]][] => [
  ...indexBy(items, (item) => [String(item.document ?? item.sk)]),
];

export async function readDocuments<T>(table: Table, pk: string, skPrefix: string, schema: z.ZodType<T>): Promise<T[]> {
  const documents = byDocument(await table.query(pk, skPrefix)).map(assemble);
  return migrate(documents).map((document) => parse(document, schema));
}

/** Yields one document at a time. The items must be in key order, which keeps a document's parts together. */
export async function* scrollDocuments<T>(items: AsyncIterable<Item>, schema: z.ZodType<T>): AsyncGenerator<T> {
  let parts: Item[] = [];
  for await (const item of items) {
    parts.push(item);
    if (parts.length < Number(item.parts)) continue;
    for (const document of migrate(byDocument(parts).map(assemble))) yield parse(document, schema);
    parts = [];
  }
}

export async function readDocument<T>(table: Table, key: Key, schema: z.ZodType<T>): Promise<Stored<T> | undefined> {
  const own = byDocument(await table.query(key.pk, key.sk))
    .filter(([sk]) => sk === key.sk)
    .map(assemble);
  const prefix = prefixToMigrateWith(key.sk, own[0]);
  const documents = prefix ? byDocument(await table.query(key.pk, prefix)).map(assemble) : own;
  const document = migrate(documents).find(({ sk }) => sk === key.sk);
  return document && { value: parse(document, schema), parts: document.parts, wasMigrated: document.format < FORMAT };
}
