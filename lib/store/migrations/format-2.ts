// Migrates format 2, which release 0.2.0 stored. Each document of that format spelled a cluster's identity differently.
// Messages were plain strings. The names in this file belong to format 2, and must never change.

import { cloneDeepWith, differenceBy } from 'es-toolkit';
import type { FindingKind } from '../../findings/catalogue/index.js';
import { entryOf } from '../../findings/catalogue/index.js';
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

/** A failed read of a Gateway's Events was stored as if it were the controller's refusal. */
const withoutFailedReads = (value: unknown, key: unknown): string[] | undefined =>
  key === 'refusals' && Array.isArray(value)
    ? value.filter((text: string) => !text.startsWith("the Gateway's Events cannot be read"))
    : undefined;

const migrateCleanup = ({ state, ...same }: { state: { incarnation?: string } }): Fields => ({
  ...same,
  state: withIncarnation(cloneDeepWith(state, withoutFailedReads)),
});

interface Installs2 {
  forbidden?: string;
  unknown?: true;
  error?: string;
}

function migrateInstalls({ forbidden, unknown, error, ...same }: Installs2): Fields {
  if (forbidden)
    return { ...same, neverRead: true, unread: { what: forbidden, why: 'forbidden', deniedActions: [forbidden] } };
  return { ...same, neverRead: unknown, unread: error && { what: 'list workloads', why: error, deniedActions: [] } };
}

function migrateHealth({
  state: { clusterCreatedAt: createdAt, installs, ...state },
  ...same
}: {
  state: { clusterCreatedAt?: number; installs?: Installs2 };
}): Fields {
  const incarnation = createdAt === undefined ? undefined : { createdAt };
  return { ...same, state: { ...state, incarnation, installs: installs && migrateInstalls(installs) } };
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

/** A command that reaches the warden always ended its sentence, with no full stop. */
const LAST_COMMAND =
  /ingress-warden (approve|cluster|doctor|explain|history|plan|restore|resume|snooze|status|sweep)( .*[^.])?$/;

/** Splits the command from a next step, so that it still gets the reader's flags when it is printed. */
function withCommandAsData(next: unknown): Fields | undefined {
  const found = typeof next === 'string' ? LAST_COMMAND.exec(next) : null;
  if (!found || found[0].includes(' --region ')) return undefined;
  const words = found[0].match(/(?:'[^']*'|\\'|[^\s'])+/g) ?? [];
  const argv = words.map((word) => word.replace(/'([^']*)'|\\(')/g, '$1$2'));
  return { parts: [found.input.slice(0, found.index), { argv, takesWardenFlags: true }] };
}

interface Page2 {
  id: string;
  kind: FindingKind;
}

/** A page's key in the pager was its finding's id. `sent` had the pages that were still to be resolved there. */
function migrateDispatch({
  state: { pages, ...state },
  ...same
}: {
  state: { pages?: { open?: Page2[]; sent?: Page2[] } };
}): Fields {
  const { open = [], sent = [] } = pages ?? {};
  const withKey = (page: Page2): Fields => ({ ...page, key: page.id });
  // With no time of closing, the resolve is sent until EventBridge has accepted it once.
  const closed = differenceBy(sent, open, ({ id }) => id).map((page) => ({ ...withKey(page), closedAt: 0 }));
  return { ...same, state: { ...state, pages: { open: open.map(withKey), closed } } };
}

/** Leaks and deletions paged too. Without a page here, their incidents resolve in the first tick. */
const migrateAlarmSummary = ({ pages = [], ...same }: { pages?: Page2[] }): Fields => ({
  ...same,
  pages: pages.map((page) => ({ ...page, impact: entryOf(page.kind).pages })).filter(({ impact }) => impact),
});

/** A controller that was scaled to zero differed from a deleted one only by having no alarm. */
function withCanWait(finding: unknown): Fields | undefined {
  const { kind, alarm } = (finding ?? {}) as Fields;
  return kind === 'no-controller' && !alarm ? { ...(finding as Fields), canWait: true } : undefined;
}

/** Migrations by sort key prefix. */
const MIGRATIONS: [prefix: string, migrate: (value: never) => unknown][] = [
  ['state#cleanup', migrateCleanup],
  ['state#health', migrateHealth],
  ['state#dispatch', migrateDispatch],
  ['open#', migrateAlarmSummary],
  ['approval#', withIncarnation],
  ['plan#', migratePlan],
  ['record#', migrateRecord],
];

/** Gives a document that has the shape of format 2 the shape of format 3. */
export function fromFormat2(document: RawDocument): RawDocument {
  const [, migration] = MIGRATIONS.find(([prefix]) => document.sk.startsWith(prefix)) ?? [];
  const migrated = migration ? migration(document.value as never) : document.value;
  const value = cloneDeepWith(migrated, (inner, key) => (key === 'finding' ? withCanWait(inner) : undefined));
  return {
    ...document,
    value: cloneDeepWith(value, (text, key) => (key === 'next' ? withCommandAsData(text) : undefined)),
  };
}
