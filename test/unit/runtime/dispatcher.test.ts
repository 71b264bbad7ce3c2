import { expect, it } from 'vitest';
import { parseFleet } from '../../../lib/config/fleet.js';
import { SILENT_LOG } from '../../../lib/reconcilers/run/platform.js';
import { dispatch } from '../../../lib/runtime/dispatcher.js';
import { readLeases, readOpenFindings } from '../../../lib/store/overview.js';
import { MINUTE } from '../../../lib/util/time.js';
import { released } from '../../release/compare.js';
import { StrictTable } from '../../simulation/strict-table.js';

const HOME = { partition: 'aws', account: '123456789012', region: 'eu-west-1' };

function wardenOn({ at = 0, items = [] } = {}) {
  const table = new StrictTable();
  for (const put of items) table.write([{ put }]);
  const warden = { table, now: at, events: [] };
  const services = {
    table: Object.fromEntries(
      ['query', 'update', 'write'].map((name) => [name, async (...args) => table[name](...args)]),
    ),
    clock: { now: () => warden.now },
    log: SILENT_LOG,
    newRunId: () => `run-${warden.now}`,
    subscribers: {
      place: { ...HOME, prefix: '/ingress-warden' },
      publish: { people: async () => {}, programs: async () => {} },
      pager: { runbookUrl: 'https://example.com', send: async (events) => void warden.events.push(...events) },
    },
  };
  /** Returns the events of that tick. */
  warden.tick = async (values = { prod: '{}' }) => {
    warden.now += MINUTE;
    const parameters = parseFleet(
      Object.entries(values).map(([id, value]) => ({ id, name: id, value })),
      HOME,
    );
    await dispatch(services, { at: warden.now, parameters, enqueue: async () => {} });
    return warden.events
      .splice(0)
      .map(({ event_action, dedup_key, payload }) => `${event_action} ${payload.class} ${dedup_key}`);
  };
  return warden;
}

it('releases its lease when it throws', async () => {
  const warden = wardenOn({ items: [{ pk: 'alarms', sk: 'open#x', format: 3, parts: 1, part: 0, body: '{}' }] });
  await expect(warden.tick()).rejects.toThrow('edited by hand');
  expect(await warden.table.query('fleet', 'lease#')).toMatchObject([{ token: 1 }]);
  expect(await readLeases(warden.table, 'fleet', ['dispatch'], warden.now)).toEqual([{ name: 'dispatch' }]);
});

it('resolves the incidents that 0.2.0 opened under their old keys: a leak at once, a controller when it is well', async () => {
  const { at, items } = released('1feb99a', 'table');
  const { sent } = JSON.parse(items.find(({ sk }) => sk === 'state#dispatch').body).state.pages;
  const eventOf =
    (action) =>
    ({ kind, id }) =>
      `${action} ${kind} 123456789012/eu-west-1/ingress-warden/${id}`;
  const [leaks, controllers] = ['warning', 'critical'].map((level) =>
    sent.filter(({ severity }) => severity === level),
  );
  expect([leaks.length, controllers.length]).toEqual([1, 2]);

  const warden = wardenOn({ at, items });
  expect(await warden.tick()).toEqual([...controllers.map(eventOf('trigger')), ...leaks.map(eventOf('resolve'))]);
  warden.table.write(items.filter(({ pk }) => pk === 'alarms').map(({ pk, sk }) => ({ delete: { pk, sk } })));
  expect(await warden.tick()).toEqual(controllers.map(eventOf('resolve')));
});

it('sends the resolve that 0.2.0 had yet to send', async () => {
  const { at, items } = released('1feb99a', 'table');
  const item = items.find(({ sk }) => sk === 'state#dispatch');
  const stored = JSON.parse(item.body);
  stored.state.pages = { open: [], sent: stored.state.pages.sent.slice(0, 1) };
  expect(await wardenOn({ at, items: [{ ...item, body: JSON.stringify(stored) }] }).tick()).toEqual([
    `resolve not-reporting 123456789012/eu-west-1/ingress-warden/${stored.state.pages.sent[0].id}`,
  ]);
});

it.each([
  ['has a record', () => wardenOn(released('1feb99a', 'table')), { prod: '{}' }, 'critical'],
  ['was watched with cleanup off', wardenOn, { prod: 'cleanup: {mode: off}' }, 'critical'],
  ['is new', wardenOn, {}, 'warning'],
])('an invalid parameter of a cluster that %s', async (_, open, before, severity) => {
  const warden = open();
  await warden.tick(before);
  const events = [...(await warden.tick({ prod: 'nonsense' })), ...(await warden.tick({ prod: 'nonsense' }))];
  const findings = await readOpenFindings({ query: async (...args) => warden.table.query(...args) }, 'fleet');
  expect([
    findings.map((finding) => finding.severity),
    events.some((line) => line.startsWith('trigger invalid-parameter')),
  ]).toEqual([[severity], severity === 'critical']);
});
