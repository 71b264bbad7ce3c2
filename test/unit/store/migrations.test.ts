import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { clusterKeyOf, isUnchangedSince, isUnmatched, pinnedIdOf } from '../../../lib/config/incarnation.js';
import { cleanupStateSchema } from '../../../lib/reconcilers/cleanup/state.js';
import { readStoredPlan } from '../../../lib/reconcilers/cleanup/stored-plan.js';
import { scopeStateSchema } from '../../../lib/reconcilers/status/addresses/state.js';
import { healthStateSchema } from '../../../lib/reconcilers/status/health/state.js';
import { dispatchStateSchema } from '../../../lib/runtime/enrolment.js';
import { readApprovals } from '../../../lib/store/approvals.js';
import { readDocument } from '../../../lib/store/documents.js';
import { scrollJournal } from '../../../lib/store/journal.js';
import { readState, stateDocumentSchema, stateKey } from '../../../lib/store/leased-state.js';
import { readOpenFindings } from '../../../lib/store/overview.js';
import { readPauses } from '../../../lib/store/pauses.js';
import { readRecords } from '../../../lib/store/records.js';
import { readSnoozes } from '../../../lib/store/snoozes.js';
import { collect } from '../../../lib/util/collections.js';
import { print, printAll } from '../../../lib/util/message.js';
import { released } from '../../release/compare.js';
import { StrictTable } from '../../simulation/strict-table.js';

const ARN = 'arn:aws:eks:eu-west-1:123456789012:cluster/prod';
const pk = `cluster#${ARN}`;

function tableWith(items) {
  const table = new StrictTable();
  for (const put of items) table.write([{ put }]);
  return table;
}

const readJournal = (table) =>
  collect(scrollJournal({ scroll: (key) => table.query(key, 'entry#') }, ARN), (entry) => [entry]);

async function readStates(table, items) {
  const schemaOf = (sk) =>
    ({ 'state#cleanup': cleanupStateSchema, 'state#health': healthStateSchema, 'state#dispatch': dispatchStateSchema })[
      sk
    ] ?? scopeStateSchema;
  const keys = [stateKey(pk, 'health'), ...items.filter(({ sk }) => sk.startsWith('state#'))];
  return Promise.all(keys.map((key) => readDocument(table, key, stateDocumentSchema(schemaOf(key.sk)))));
}

const READERS = {
  'state#': readStates,
  'approval#': async (table) => [...(await readApprovals(table, ARN)).values()],
  'record#': (table, _, at) => readRecords(table, at),
  'entry#': readJournal,
  'plan#': (table) => readStoredPlan(table, ARN),
  'pause#': readPauses,
  'snooze#': (table, _, at) => readSnoozes(table, at),
};

const leavesOf = (value) => (typeof value === 'object' && value ? Object.values(value).flatMap(leavesOf) : [value]);

/** What an older format stored as one string, and the current one stores in parts. */
const SPLIT = /^(evict|restart) |^Route 53 |^(Ingress|Service) \S+$|^Rejected: |^live-\d+$/;

describe.each([
  ['da5cb7e', 'table', ['state#', 'approval#', 'record#', 'entry#']],
  ['0637078', 'table', ['state#', 'approval#', 'record#', 'entry#', 'plan#']],
  ['0637078', 'controls', Object.keys(READERS)],
  ['1feb99a', 'table', ['state#', 'approval#', 'record#', 'entry#', 'plan#']],
  ['1feb99a', 'controls', Object.keys(READERS)],
])('what %s stored in its %s', (release, file, prefixes) => {
  const { at, items } = released(release, file);

  it.each(prefixes)('opens with every value under %s', async (prefix) => {
    // A finding's id is not read back, but follows from its kind and subject.
    const parse = (body) =>
      JSON.parse(body, (key, value) => {
        // An approval's figure was the day's busiest hour. CloudWatch is asked for the one that counts now.
        if (key === 'traffic' && typeof value === 'number') return undefined;
        // A remedy's finding said what the healing record has, and the next run says that again.
        if (value?.finding?.kind === 'remedy-applied') return undefined;
        return key === 'finding' ? { ...value, id: value.kind } : value;
      });
    // The item `record#` only marks the table's format.
    const before = items
      .filter(({ sk }) => sk.startsWith(prefix) && sk !== 'record#')
      .flatMap(({ body }) => leavesOf(parse(body)));
    const after = JSON.stringify(printAll(await READERS[prefix](tableWith(items), items, at)));
    const has = (value) => after.includes(JSON.stringify(value));
    const hasParts = (value) => SPLIT.test(value) && after.includes(value.split(/[ /]|^live-/).at(-1));
    expect(before.length).toBeGreaterThan(0);
    expect(before.filter((value) => !has(value) && !hasParts(value))).toEqual([]);
  });
});

it('opens a gzipped and a split document whole', async () => {
  const large = tableWith(released('da5cb7e', 'large-items'));
  const { drift } = await readState(large, stateKey(pk, 'status#edge'), scopeStateSchema);
  const [{ evidence }] = await readJournal(large);
  expect(Object.keys(drift).length).toBeGreaterThan(1300);
  expect(Buffer.from(evidence.at(-1), 'base64')).toHaveLength(262_000);
});

it.each([
  ['leak', 'ingress:shop/web', 'stack', 'ingress:shop/web'],
  ['deletion-held', 'ingress:team#a/old', 'stack', 'ingress:team#a/old'],
  ['deletion-stuck', 'TargetGroupBinding shop/web', 'TargetGroupBinding', 'shop/web'],
  ['status-drift', 'Ingress shop/web', 'Ingress', 'shop/web'],
  ['no-leader', 'class nginx', 'controller', 'nginx'],
  ['no-leader', 'AWS Load Balancer Controller', 'controller', '(alb)'],
  ['run-failed', 'status of class nginx', 'controller-run', 'nginx'],
  ['run-failed', 'status of AWS Load Balancer Controller', 'controller-run', '(alb)'],
  ['breaker', 'ingress:shop/web', 'stack', 'ingress:shop/web'],
  ['aws-denied', 'cleanup', 'run', 'cleanup'],
  ['shared-cluster-tag', 'class of 26', 'cluster-tag', 'class of 26'],
  ['rule-left-behind', 'sg-1', 'security-group', 'sg-1'],
  [
    'cluster-deleted',
    'arn:aws:eks:eu-west-1:123456789012:cluster/prod',
    'cluster',
    'arn:aws:eks:eu-west-1:123456789012:cluster/prod',
  ],
  ['invalid-parameter', '/ingress-warden/clusters/x', 'parameter', '/ingress-warden/clusters/x'],
])(
  'a %s on "%s" that was stored without a subject is the same finding afterwards',
  async (kind, object, type, name) => {
    const finding = { kind, object, summary: '', evidence: [], next: '', cluster: 'prod', since: '' };
    const body = JSON.stringify({ memory: {}, ledger: { open: [{ finding }] } });
    const table = tableWith([{ ...stateKey(pk, 'cleanup'), format: 1, parts: 1, part: 0, body }]);
    const id = createHash('sha256').update(`prod ${kind} ${type} ${name}`).digest('hex').slice(0, 12);
    expect(await readOpenFindings(table, pk)).toMatchObject([{ id, object }]);
  },
);

it.each([
  ['To delete it, run: ingress-warden approve ingress:shop/web --cluster prod@3f2a9c81', ' --region us-east-1'],
  [String.raw`Run: ingress-warden snooze 1a --reason 'it'\''s  known'`, ' --region us-east-1'],
  ['Run: ingress-warden sweep --cluster prod --region eu-west-1 --yes', ''],
  ['See what ingress-warden status says.', ''],
])('a next step that was stored as text gets the flags that it got then: %s', async (next, added) => {
  const subject = { type: 'stack', name: 'ingress:shop/web' };
  const finding = { kind: 'leak', subject, summary: '', evidence: [], next, cluster: 'prod', since: '' };
  const body = JSON.stringify({ state: {}, findings: { open: [{ finding }] } });
  const key = stateKey(pk, 'cleanup');
  const table = tableWith([{ ...key, document: key.sk, format: 2, parts: 1, part: 0, body }]);
  const [opened] = await readOpenFindings(table, pk);
  expect(print(opened.next, ['--region', 'us-east-1'])).toBe(next + added);
});

describe('the identity of a cluster in format 2', () => {
  const { at, items } = released('1feb99a', 'table');
  const stored = (prefix) => items.find(({ sk }) => sk.startsWith(prefix));
  const edited = (item, change) => tableWith([{ ...item, body: JSON.stringify(change(JSON.parse(item.body))) }]);
  const { vpcId, createdAt, config } = JSON.parse(stored('record#arn:').body);

  it.each([
    ['a cluster with a parameter', {}, ARN, false],
    ["a fleet's cluster", { fleet: 'ci', matchedCreatedAt: createdAt }, ARN, true],
    ['a predecessor', { formerVpc: vpcId }, `${ARN}@${vpcId}`, false],
  ])('keeps the key and the pinned id of %s', async (_, more, key, refusesSuccessor) => {
    const [record] = await readRecords(
      edited(stored('record#arn:'), (old) => ({ ...old, config: { ...config, ...more } })),
      at,
    );
    expect([clusterKeyOf(record.config), pinnedIdOf(record)]).toEqual([key, JSON.parse(stored('plan#').body).pinnedId]);
    expect([createdAt, createdAt + 1].map((time) => isUnmatched(record.config, { createdAt: time, vpcId }))).toEqual([
      false,
      refusesSuccessor,
    ]);
  });

  it.each([
    ['live', [true, false, false]],
    ['gone', [false, true, false]],
  ])('keeps an approval for a %s cluster to that cluster', async (state, expected) => {
    const table = edited(stored('approval#'), (old) => ({ ...old, incarnation: `${state}-${createdAt}` }));
    const [{ incarnation }] = (await readApprovals(table, ARN)).values();
    const seenLater = [
      { createdAt, vpcId },
      { createdAt, vpcId, deleted: true },
      { createdAt: createdAt + 1, vpcId },
    ];
    expect(seenLater.map((now) => isUnchangedSince(incarnation, now))).toEqual(expected);
  });
});

it.each([
  ['SickControllers', 'critical'],
  [undefined, 'warning'],
])('a no-controller that format 2 stored with the alarm %s is still %s', async (alarm, severity) => {
  const subject = { type: 'controller', name: 'nginx' };
  const finding = {
    kind: 'no-controller',
    subject,
    alarm,
    summary: '',
    evidence: [],
    next: '',
    cluster: '',
    since: '',
  };
  const body = JSON.stringify({ state: {}, findings: { open: [{ finding }] } });
  const table = tableWith([{ ...stateKey(pk, 'health'), format: 2, parts: 1, part: 0, body }]);
  expect(await readOpenFindings(table, pk)).toMatchObject([{ severity }]);
});
