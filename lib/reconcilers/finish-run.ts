import pMap from 'p-map';
import type { ClusterConfig } from '../config/model.js';
import { describeFailure, describeUnfinished } from '../findings/failure.js';
import type { Finding, Subject, TrackedFinding } from '../findings/model.js';
import { subjectKey } from '../findings/model.js';
import { notificationOf } from '../findings/notifications.js';
import type { Action, RunReport } from '../findings/run-report.js';
import type { RunFindings } from '../findings/tracker.js';
import type { LeasedState } from '../store/leased-state.js';
import type { Change } from '../store/table.js';
import { messageOf } from '../util/text.js';
import type { HomeServices } from './platform.js';

/** How the work under one lease ended. */
export interface RunResult extends RunFindings {
  leased: Pick<LeasedState<unknown>, 'lease' | 'findings' | 'save'>;
  outcome: 'complete' | 'partial' | 'failed';
  error?: unknown;
  /** Saved together with the state. */
  changes?: Change[];
}

type RunName = Pick<RunReport, 'cluster' | 'reconciler'>;

/** A thousand lines say no more than a hundred; `ingress-warden status` lists the rest. */
const MOST_LOGGED = 100;

export const completeResult = (leased: RunResult['leased'], findings: Finding[]): RunResult => ({
  leased,
  outcome: 'complete',
  findings,
  covers: () => true,
});

interface UnfinishedWork {
  leased: RunResult['leased'];
  config: ClusterConfig;
  /** What failed. */
  subject: Subject;
  /** What was found up to then. */
  findings: Finding[];
}

/** The result of work that an error or the deadline stopped. Findings on subjects that it did not reach stay open. */
export function unfinishedResult(error: unknown, { leased, config, subject, findings }: UnfinishedWork): RunResult {
  const outOfTime = leased.lease.deadline.caused(error);
  const all = [...findings, outOfTime ? describeUnfinished(subject) : describeFailure(error, config, subject)];
  const reached = new Set(all.map((finding) => subjectKey(finding.subject)));
  return {
    leased,
    error,
    outcome: outOfTime ? 'partial' : 'failed',
    findings: all,
    covers: (finding) => reached.has(subjectKey(finding.subject)),
  };
}

async function announce(
  { publish, log }: HomeServices,
  cluster: string,
  results: RunResult[],
  now: number,
): Promise<void> {
  const changes = results.map(({ leased }) => leased.findings.unannounced(now));
  const opened = changes.flatMap((entry) => entry.opened);
  const closed = changes.flatMap((entry) => entry.closed);
  if (!publish || opened.length + closed.length === 0) return;
  try {
    results[0]?.leased.lease.deadline.requireTimeToSave();
    await publish(notificationOf(cluster, { opened, closed }));
    for (const { leased } of results) leased.findings.markAnnounced(now);
  } catch (error) {
    log.warn('publish failed; the next run tries again', { cluster, error: messageOf(error) });
  }
}

function outcomeOf(results: RunResult[], errors: unknown[]): Pick<RunReport, 'outcome' | 'error'> {
  if (errors.length > 0) return { outcome: 'failed', error: messageOf(errors[0]) };
  if (results.length === 0) return { outcome: 'skipped' };
  return { outcome: results.some(({ outcome }) => outcome === 'partial') ? 'partial' : 'complete' };
}

/**
 * The last step of every run: update the findings, announce them, save the state, and release each lease.
 * `results` has one entry for each lease that the run held.
 */
export async function finishRun(
  services: HomeServices,
  name: RunName,
  results: RunResult[],
  actions: Action[],
): Promise<RunReport> {
  const { clock, log } = services;
  const now = clock.now();
  const errors = results.filter(({ outcome }) => outcome === 'failed').map(({ error }) => error);
  const raised: TrackedFinding[] = [];
  let unsaved: true | undefined;

  for (const action of actions.slice(0, MOST_LOGGED)) log.info('action', { ...name, action });
  for (const result of results) {
    const { opened, closed } = result.leased.findings.update(result, name.cluster, now);
    for (const finding of opened.slice(0, MOST_LOGGED)) log.warn('finding opened', { ...name, finding });
    for (const { id, kind, object } of closed.slice(0, MOST_LOGGED))
      log.info('finding closed', { ...name, finding: { id, kind, object } });
  }
  await announce(services, name.cluster, results, now);
  await pMap(results, async ({ leased, changes, outcome }) => {
    const alarming = services.publish ? leased.findings.raise(now) : [];
    try {
      await leased.save(changes);
      raised.push(...alarming);
      await leased.lease.release(outcome === 'complete' ? now : undefined);
    } catch (error) {
      errors.push(error);
      unsaved = true;
      await leased.lease.release();
    }
  });

  const findings = results.flatMap(({ leased }) => leased.findings.open);
  const outcome = outcomeOf(results, errors);
  log.info('run ended', { ...name, ...outcome, actions: actions.length, openFindings: findings.length });
  return { ...name, ...outcome, unsaved, actions, findings, raised };
}
