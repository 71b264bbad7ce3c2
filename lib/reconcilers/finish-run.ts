import pMap from 'p-map';
import type { ClusterConfig } from '../config/model.js';
import { describeFailure, describeUnfinished } from '../findings/failure.js';
import type { Finding, TrackedFinding } from '../findings/kinds.js';
import { notificationOf } from '../findings/notifications.js';
import type { Action, RunReport } from '../findings/run-report.js';
import type { Sight } from '../findings/tracker.js';
import { markAnnounced, newsOf, raise, updateLedger } from '../findings/tracker.js';
import type { Slot } from '../store/leased-state.js';
import type { Change } from '../store/table.js';
import { messageOf } from '../util/text.js';
import type { Runtime } from './platform.js';

/** How the work under one lease ended. */
export interface Ending extends Sight {
  slot: Slot<unknown>;
  outcome: 'complete' | 'partial' | 'failed';
  error?: unknown;
  /** Saved together with the state. */
  changes?: Change[];
}

export interface Subject {
  cluster: string;
  reconciler: RunReport['reconciler'];
}

/** A thousand lines say no more than a hundred; `ingress-warden status` lists the rest. */
const MOST_LOGGED = 100;

export interface Interruption {
  slot: Slot<unknown>;
  config: ClusterConfig;
  /** What failed. */
  object: string;
  /** What was found up to then. */
  observations: Finding[];
}

/** The ending of work that stopped short. Findings on objects that it did not reach stay open. */
export function endedBy(error: unknown, { slot, config, object, observations }: Interruption): Ending {
  const outOfTime = slot.lease.deadline.explains(error);
  const all = [...observations, outOfTime ? describeUnfinished(object) : describeFailure(error, config, object)];
  const reached = new Set(all.map((observation) => observation.object));
  return {
    slot,
    error,
    outcome: outOfTime ? 'partial' : 'failed',
    observations: all,
    covers: (finding) => reached.has(finding.object),
  };
}

async function announce(
  { publish, log }: Runtime,
  { cluster }: Subject,
  endings: Ending[],
  now: number,
): Promise<void> {
  const news = endings.map(({ slot }) => newsOf(slot.state.ledger, now));
  const opened = news.flatMap((entry) => entry.opened);
  const closed = news.flatMap((entry) => entry.closed);
  if (!publish || opened.length + closed.length === 0) return;
  try {
    endings[0]?.slot.lease.deadline.requireTimeToSave();
    await publish(notificationOf(cluster, { opened, closed }));
    for (const { slot } of endings) slot.state.ledger = markAnnounced(slot.state.ledger, now);
  } catch (error) {
    log.warn('publish failed; the next run tries again', { cluster, error: messageOf(error) });
  }
}

/** The last step of every run: update the findings, announce them, save the state, and release each lease. */
export async function conclude(
  runtime: Runtime,
  subject: Subject,
  endings: Ending[],
  actions: Action[],
): Promise<RunReport> {
  const { clock, log } = runtime;
  const now = clock.now();
  const errors = endings.filter(({ outcome }) => outcome === 'failed').map(({ error }) => error);
  const raised: TrackedFinding[] = [];
  let unsaved: true | undefined;

  for (const action of actions.slice(0, MOST_LOGGED)) log.info('action', { ...subject, action });
  for (const ending of endings) {
    const { ledger, changes } = updateLedger(ending.slot.state.ledger, ending, subject.cluster, now);
    ending.slot.state.ledger = ledger;
    for (const finding of changes.opened.slice(0, MOST_LOGGED)) log.warn('finding opened', { ...subject, finding });
    for (const { kind, object } of changes.closed.slice(0, MOST_LOGGED))
      log.info('finding closed', { ...subject, finding: { kind, object } });
  }
  await announce(runtime, subject, endings, now);
  await pMap(endings, async ({ slot, changes, outcome }) => {
    const alarms = runtime.publish ? raise(slot.state.ledger, now) : { ledger: slot.state.ledger, raised: [] };
    slot.state.ledger = alarms.ledger;
    try {
      await slot.save(changes);
      raised.push(...alarms.raised);
      await slot.lease.release(outcome === 'complete' ? now : undefined);
    } catch (error) {
      errors.push(error);
      unsaved = true;
      await slot.lease.release();
    }
  });

  const findings = endings.flatMap(({ slot }) => slot.state.ledger.open.map(({ finding }) => finding));
  const unfailed =
    endings.length === 0 ? 'skipped' : endings.some(({ outcome }) => outcome === 'partial') ? 'partial' : 'complete';
  const result =
    errors.length > 0 ? { outcome: 'failed' as const, error: messageOf(errors[0]) } : ({ outcome: unfailed } as const);
  log.info('run ended', { ...subject, ...result, actions: actions.length, openFindings: findings.length });
  return { ...subject, ...result, unsaved, actions, findings, raised };
}
