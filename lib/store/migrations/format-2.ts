// Migrates format 2, which release 0.2.0 stored. Each document of that format spelled a cluster's identity differently.
// Messages were plain strings, which are still valid. The names in this file belong to format 2, and must never change.

import type { Fields, RawDocument } from './raw-document.js';

/** Cleanup stored an incarnation as "live-TIME" or "gone-TIME". */
function parseIncarnation(words: string): Fields {
  const [, state, createdAt] = /^(live|gone)-(.*)$/.exec(words) ?? [];
  return { createdAt: Number(createdAt), deleted: state === 'gone' || undefined };
}

const withIncarnation = ({ incarnation, ...same }: { incarnation?: string }): Fields => ({
  ...same,
  incarnation: incarnation && parseIncarnation(incarnation),
});

const migrateCleanup = ({ state, ...same }: { state: { incarnation?: string } }): Fields => ({
  ...same,
  state: withIncarnation(state),
});

function migrateHealth({
  state: { clusterCreatedAt: createdAt, ...state },
  ...same
}: {
  state: { clusterCreatedAt?: number };
}): Fields {
  return { ...same, state: { ...state, incarnation: createdAt === undefined ? undefined : { createdAt } } };
}

const migratePlan = ({ proposals, ...same }: { proposals: { approval: { incarnation: string } }[] }): Fields => ({
  ...same,
  proposals: proposals.map((proposal) => ({ ...proposal, approval: withIncarnation(proposal.approval) })),
});

interface Record2 {
  config: { matchedCreatedAt?: number; formerVpc?: string };
  vpcId: string;
  createdAt: number;
}

function migrateRecord({
  config: { matchedCreatedAt, formerVpc, ...config },
  vpcId,
  createdAt,
  ...same
}: Record2): Fields {
  const incarnation = { createdAt, vpcId };
  const matched = matchedCreatedAt === undefined ? undefined : { createdAt: matchedCreatedAt };
  return {
    ...same,
    incarnation,
    config: { ...config, ...(formerVpc ? { incarnation, hasSuccessor: true } : { incarnation: matched }) },
  };
}

/** Migrations by sort key prefix. Any other document is the same in formats 2 and 3. */
const MIGRATIONS: [prefix: string, migrate: (value: never) => unknown][] = [
  ['state#cleanup', migrateCleanup],
  ['state#health', migrateHealth],
  ['approval#', withIncarnation],
  ['plan#', migratePlan],
  ['record#', migrateRecord],
];

/** Gives a document that has the shape of format 2 the shape of format 3. */
export function fromFormat2(document: RawDocument): RawDocument {
  const [, migration] = MIGRATIONS.find(([prefix]) => document.sk.startsWith(prefix)) ?? [];
  return migration ? { ...document, value: migration(document.value as never) } : document;
}
