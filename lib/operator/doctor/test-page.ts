// `doctor --page`. The test page is stored like a finding's, so it takes the same path: the dispatch function and its
// role, EventBridge, and the alarm `Pages`. The dispatcher also resolves the page if the command is killed.

import type { ClusterConfig } from '../../config/model.js';
import type { Finding } from '../../findings/catalogue/index.js';
import { findingOf } from '../../findings/catalogue/index.js';
import type { Incident, PagingState } from '../../findings/delivery/incidents.js';
import type { Page } from '../../findings/delivery/pages.js';
import { readHealthState } from '../../reconcilers/status/health/state.js';
import { DISPATCH_LEASE, dispatchStateSchema, FLEET_PARTITION } from '../../runtime/enrolment.js';
import { deleteTestPage, putTestPage } from '../../store/alarm-summaries.js';
import { readState, stateKey } from '../../store/leased-state.js';
import { messageOf } from '../../util/text.js';
import { MINUTE, SECOND } from '../../util/time.js';
import type { WardenSession } from '../caller.js';
import type { CheckResult } from './check.js';

/** Long enough for a pager to notify someone before the resolve arrives. */
const OPEN_FOR = 30 * SECOND;

const EXPIRES_AFTER = 5 * MINUTE;

/** A tick sends nothing while a scheduled tick holds the lease. */
const MAX_TICKS = 3;
const BETWEEN_TICKS = 3 * SECOND;

async function testPageOf({ platform, home, arn }: WardenSession, config: ClusterConfig | undefined): Promise<Page> {
  const { id: cluster, account, region } = config ?? { ...home, id: '(test)' };
  const id = `test-${platform.clock.now().toString(36)}`;
  return {
    ...{ id, incident: id, cluster, account, region },
    tags: config && (await readHealthState(platform.table, config.arn)).tags,
    kind: 'test-page',
    severity: 'critical',
    impact: 'warden',
    headline: `${cluster}: test page from ingress-warden`,
    summary: 'This is a test. Nothing is wrong.',
    evidence: [`sent by ${arn}`],
    next: 'No action is needed. This incident resolves by itself.',
  };
}

/** Runs ticks until the page's event is sent: its trigger for `open`, and its resolve for `closed`. */
async function tickUntilSent(
  warden: WardenSession,
  functionName: string,
  id: string,
  list: keyof PagingState,
): Promise<void> {
  const { table, clock } = warden.platform;
  const isSent = (incident: Incident): boolean => incident.id === id && incident.sentAt !== undefined;
  for (let tick = 0; tick < MAX_TICKS; tick++) {
    if (tick > 0) await clock.sleep(BETWEEN_TICKS);
    await warden.invokeFunction(functionName, {});
    const { pages } = await readState(table, stateKey(FLEET_PARTITION, DISPATCH_LEASE), dispatchStateSchema);
    if (pages[list].some(isSent)) return;
  }
  throw new Error(`the dispatch function sent no ${list === 'open' ? 'trigger' : 'resolve'} in ${MAX_TICKS} ticks`);
}

/** Opens a test page and resolves it. With a cluster, the page has that cluster's account, region and tags. */
export async function checkPaging(
  warden: WardenSession,
  { functionName, hasPagerDuty }: { functionName: string; hasPagerDuty: boolean },
  config: ClusterConfig | undefined,
): Promise<CheckResult> {
  const { table, clock, interrupt } = warden.platform;
  async function sendAndResolve(): Promise<Finding> {
    const page = await testPageOf(warden, config);
    await warden.changes.make('opened a test page, which resolves within five minutes', () =>
      table.write(putTestPage(FLEET_PARTITION, page, clock.now() + EXPIRES_AFTER)),
    );
    try {
      await tickUntilSent(warden, functionName, page.id, 'open');
      warden.progress(`Sent a test page. Resolving it in ${OPEN_FOR / SECOND} seconds…`);
      for (let waited = 0; waited < OPEN_FOR && !interrupt?.aborted; waited += SECOND) await clock.sleep(SECOND);
    } finally {
      await table.write([deleteTestPage(FLEET_PARTITION, page)]);
    }
    await tickUntilSent(warden, functionName, page.id, 'closed');
    return findingOf('test-page', { headline: page.headline, hasPagerDuty });
  }
  const finding = await sendAndResolve().catch((error: unknown) => findingOf('test-page', { error: messageOf(error) }));
  return { name: 'A test page reaches your pager', finding };
}
