// The real dispatcher and a pager, with a path between them that loses, repeats and reorders events.

import { parseFleet } from '../../lib/config/fleet.js';
import { MAX_EVENT_AGE } from '../../lib/findings/delivery/incidents.js';
import { toReported } from '../../lib/findings/model.js';
import { SILENT_LOG } from '../../lib/reconcilers/run/platform.js';
import { dispatch } from '../../lib/runtime/dispatcher.js';
import { putAlarmSummary } from '../../lib/store/alarm-summaries.js';
import { clusterPartition } from '../../lib/store/table.js';
import { iso, MINUTE } from '../../lib/util/time.js';
import { seeded } from './kernel.js';
import { StrictTable } from './strict-table.js';

const HOME = { partition: 'aws', account: '123456789012', region: 'eu-west-1' };
const PARAMETERS = parseFleet(
  Array.from({ length: 8 }, (_, index) => ({ id: `c${index}`, name: `c${index}`, value: '{}' })),
  HOME,
);

/** Half of what PagerDuty takes. */
const MOST_EVENTS_A_MINUTE = 60;

/** As long as the slowest repeat, and the last event that is on its way. */
const MINUTES_TO_SETTLE = 45;

/** PagerDuty behind an orchestration: the payload picks the service, and a resolve reaches only that service's alert. */
class Pager {
  alerts = new Map();

  receive({ event_action: action, dedup_key: key, payload }) {
    const routed = JSON.stringify([key, payload?.source, payload?.class, payload?.custom_details.tags]);
    if (action === 'resolve') this.alerts.delete(routed);
    else if (!this.alerts.has(routed)) this.alerts.set(routed, { key, ...payload });
  }
}

/** The faults in the clusters, and what their runs store about them. */
class Faults {
  byCluster = new Map(PARAMETERS.clusters.map((config) => [config, new Map()]));

  constructor(table, random) {
    Object.assign(this, { table, random });
  }

  get open() {
    return [...this.byCluster.values()].flatMap((findings) => [...findings.values()]);
  }

  /** Without `kind`, the fault of that class ends. */
  set(config, name, kind, now) {
    const { id: cluster, account, region, arn } = config;
    const findings = this.byCluster.get(config);
    const finding = { kind, subject: { type: 'controller', name }, summary: '', evidence: [], next: '' };
    if (kind) findings.set(name, { ...toReported(finding, cluster), cluster, since: iso(now) });
    else findings.delete(name);
    const place = { cluster, account, region, tags: { team: this.random.pick(['shop', 'search']) } };
    this.table.write(putAlarmSummary(clusterPartition(arn), 'health', [...findings.values()], place));
  }

  stir(now) {
    const { pick, chance, below } = this.random;
    const kind = pick(['no-leader', 'stalled-leader', undefined, undefined]);
    if (chance(0.5)) this.set(pick(PARAMETERS.clusters), pick(['a', 'b']), kind, now);
    if (chance(0.05)) for (const config of PARAMETERS.clusters.slice(below(3))) this.set(config, 'a', kind, now);
    if (chance(0.02))
      for (let index = 0; index < 70; index++) this.set(PARAMETERS.clusters[0], `many-${index}`, kind, now);
  }
}

/** Compares the pager's alerts with the faults. An alert about several clusters stands for the faults of its kind. */
function mismatchesOf({ alerts }, { open }) {
  const all = [...alerts.values()];
  const ids = ({ subject, cluster }) =>
    ['no-leader', 'stalled-leader'].map((kind) => toReported({ subject, kind }, cluster).id);
  const isOwn = (alert, finding) => alert.source === finding.cluster && ids(finding).includes(alert.custom_details.id);
  const isShared = (alert, finding) => alert.source === '(fleet)' && alert.class === finding.kind;
  const covers = (alert, finding) => isOwn(alert, finding) || isShared(alert, finding);
  const isTwice = (finding) => [isOwn, isShared].some((is) => all.filter((alert) => is(alert, finding)).length > 1);
  return [
    ...open.filter((finding) => !all.some((alert) => covers(alert, finding))).map(({ id }) => `not paged: ${id}`),
    ...all.filter((alert) => !open.some((finding) => covers(alert, finding))).map(({ key }) => `left open: ${key}`),
    ...open.filter(isTwice).map(({ id }) => `left open: a second alert for ${id}`),
  ];
}

export async function simulatePaging(seed, given = {}) {
  const random = seeded(seed, given);
  const { chance, below, choose } = random;
  const [table, pager] = [new StrictTable(), new Pager()];
  const faults = new Faults(table, random);
  const violations = [];
  const done = { triggers: 0, resolves: 0, lostEvents: 0, sharedPages: 0 };
  const lossRate = choose('lossRate', [0.05, 0.3, 0.6]);
  const failureRate = choose('failureRate', [0, 0.1, 0.3]);
  /** The faults change for 40 minutes. Then the pager may be down for a while. */
  const lossesEndAt = 40 + choose('outage', [0, 0, 60]);
  let [now, minute, sentThisMinute] = [Date.UTC(2030, 0, 1), 0, 0];
  let onTheirWay = [];
  const resolved = new Set();

  const isLossy = () => minute < lossesEndAt;
  /** The call fails before it has any effect, or its reply is lost. */
  async function mayFail(call) {
    const fails = isLossy() && chance(failureRate);
    if (fails && chance(0.5)) throw new Error('refused');
    const result = await call();
    if (fails) throw new Error('the reply was lost');
    return result;
  }
  function put(detail) {
    const event = JSON.parse(JSON.stringify(detail));
    const isResolve = event.event_action === 'resolve';
    if (isResolve) resolved.add(event.dedup_key);
    else if (resolved.has(event.dedup_key)) violations.push(`key used again: ${event.dedup_key}`);
    if (++sentThisMinute === MOST_EVENTS_A_MINUTE + 1) violations.push(`too fast: in minute ${minute}`);
    done[isResolve ? 'resolves' : 'triggers']++;
    if (event.payload?.source === '(fleet)') done.sharedPages++;
    if (!isLossy()) return onTheirWay.push({ at: now, event });
    if (minute >= 40 || chance(lossRate)) return done.lostEvents++;
    for (let copies = 1 + below(2); copies > 0; copies--)
      onTheirWay.push({ at: now + (chance(0.5) ? below(MAX_EVENT_AGE) : 0), event });
  }
  const services = {
    clock: { now: () => now },
    log: SILENT_LOG,
    newRunId: () => `run-${minute}`,
    table: {
      query: async (...args) => table.query(...args),
      update: async (...args) => table.update(...args),
      write: (...args) => mayFail(() => table.write(...args)),
    },
    subscribers: {
      place: { ...HOME, prefix: '/ingress-warden' },
      publish: {},
      pager: { runbookUrl: 'https://example.com', send: (details) => mayFail(() => details.forEach(put)) },
    },
  };

  for (; minute < lossesEndAt + MINUTES_TO_SETTLE; minute++, now += MINUTE, sentThisMinute = 0) {
    if (minute < 40) faults.stir(now);
    await dispatch(services, { at: now, parameters: PARAMETERS, enqueue: async () => {} }).catch((error) => {
      if (!isLossy()) throw error;
    });
    const arriving = onTheirWay.filter(({ at }) => at < now + MINUTE).sort((a, b) => a.at - b.at);
    onTheirWay = onTheirWay.filter(({ at }) => at >= now + MINUTE);
    for (const { event } of arriving) pager.receive(event);
    given.print?.(`${minute}: ${faults.open.length} faults, ${sentThisMinute} sent, ${pager.alerts.size} alerts`);
  }
  return { violations: [...violations, ...mismatchesOf(pager, faults)], done };
}
