import { compact } from 'es-toolkit';
import pMap from 'p-map';
import type { ClusterConfig } from '../../config/model.js';
import type { ReconcilerName } from '../../config/timing.js';
import type { CheckName } from '../../findings/catalogue/entry.js';
import type { Finding } from '../../findings/catalogue/index.js';
import { entryOf, findingOf } from '../../findings/catalogue/index.js';
import { byUrgency } from '../../findings/delivery/news.js';
import type { PagePlace } from '../../findings/delivery/pages.js';
import type { ClosedFinding, TrackedFinding } from '../../findings/model.js';
import { headlineOf } from '../../findings/model.js';
import type { Subject } from '../../findings/subject.js';
import { subjectKey } from '../../findings/subject.js';
import type { RunFindings } from '../../findings/tracker.js';
import { withSnooze } from '../../findings/tracker.js';
import type { LeasedState } from '../../store/leased-state.js';
import { PausedError } from '../../store/pauses.js';
import { deleteSnooze, snoozesFor } from '../../store/snoozes.js';
import type { Change } from '../../store/table.js';
import type { Message } from '../../util/message.js';
import { print, printAll } from '../../util/message.js';
import { messageOf } from '../../util/text.js';
import { queueNews } from './announce.js';
import { failureFinding, withUrgency } from './failures.js';
import type { WardenServices } from './platform.js';
import type { Action, RunReport } from './run-report.js';
import { SkippedError } from './skipped-clusters.js';

/** How the work under one lease ended. */
export interface RunResult extends RunFindings {
  leased: Pick<LeasedState<unknown>, 'lease' | 'findings' | 'saveWithAlarms'>;
  outcome: RunReport['outcome'];
  error?: unknown;
  note?: Message;
  /** Saved together with the state. */
  changes?: Change[];
}

type RunName = PagePlace & Pick<RunReport, 'reconciler'>;

/** `tags` are the EKS cluster's, for its pages. */
export const runNameOf = (
  { id, account, region }: ClusterConfig,
  reconciler: ReconcilerName,
  tags?: PagePlace['tags'],
): RunName => ({
  cluster: id,
  account,
  region,
  tags,
  reconciler,
});

/** The limit on log lines of each kind per run. `ingress-warden status` lists every open finding. */
const MAX_LOGGED = 100;

/** The result of work that ran to its end. It closes only the findings of the checks that read all that they need. */
export const completeResult = (
  leased: RunResult['leased'],
  findings: Finding[],
  completed: CheckName[],
): RunResult => ({
  leased,
  outcome: 'complete',
  findings,
  covers: ({ kind }) => completed.includes(entryOf(kind).check),
});

/** The result for what the warden no longer watches. All its findings close, since no check will look again. */
export const unwatchedResult = (leased: RunResult['leased']): RunResult => ({
  leased,
  outcome: 'complete',
  findings: [],
  covers: () => true,
});

interface UnfinishedWork {
  leased: RunResult['leased'];
  config: ClusterConfig;
  /** What failed. */
  subject: Subject;
  /** The findings made before the failure. */
  findings: Finding[];
}

/** The result of work that an error or the deadline stopped. A finding stays open unless its check reached its subject. */
export function unfinishedResult(error: unknown, { leased, config, subject, findings }: UnfinishedWork): RunResult {
  if (error instanceof SkippedError) {
    const isFailure = ({ kind }: Finding): boolean =>
      kind === 'not-granted' ||
      kind === 'no-controller' ||
      kind === 'entry-point-down' ||
      entryOf(kind).alarm === 'FailingClusters' ||
      entryOf(kind).alarm === 'SickControllers';
    return { leased, outcome: 'skipped', note: error.message, findings: [], covers: isFailure };
  }
  if (error instanceof PausedError)
    return { leased, outcome: 'partial', note: error.text, findings, covers: () => false };
  const outOfTime = leased.lease.deadline.caused(error);

  const failure = outOfTime ? findingOf('run-unfinished', { subject }) : failureFinding(error, config, subject);
  const all = [...findings, withUrgency(failure, { hasEverCompleted: leased.lease.completedAt > 0 })];
  const checkAndSubjectOf = (finding: Finding): string =>
    `${entryOf(finding.kind).check} ${subjectKey(finding.subject)}`;
  const reached = new Set(all.map(checkAndSubjectOf));
  return {
    leased,
    error,
    outcome: outOfTime ? 'partial' : 'failed',
    findings: all,
    covers: (finding) => reached.has(checkAndSubjectOf(finding)),
  };
}

function outcomeOf(results: RunResult[], errors: unknown[]): Pick<RunReport, 'outcome' | 'error' | 'note'> {
  if (errors.length > 0) return { outcome: 'failed', error: messageOf(errors[0]) };
  const [note] = compact(results.map((result) => result.note));
  if (results.every(({ outcome }) => outcome === 'skipped')) return { outcome: 'skipped', note };
  return { outcome: results.every(({ outcome }) => outcome === 'complete') ? 'complete' : 'partial', note };
}

/** Each run repeats these findings, so that the dashboard lists them however long ago they opened. */
function logOutages({ log }: WardenServices, name: object, open: TrackedFinding[]): void {
  const alarmed = byUrgency(open).map((finding) => ({ finding, alarm: finding.alarm ?? entryOf(finding.kind).alarm }));
  const outages = alarmed.filter(({ alarm }) => alarm === 'EntryPointsDown' || alarm === 'SickControllers');
  for (const { finding, alarm } of outages.slice(0, MAX_LOGGED)) {
    const { id, since, next } = finding;
    log.info('finding still open', {
      ...name,
      alarm,
      finding: { id, since, headline: headlineOf(finding), next: print(next) },
    });
  }
}

/**
 * The last step of every run: update the findings, queue their news, save the state, and release each lease.
 * `results` has one entry for each lease that the run held.
 */
export async function finishRun(
  services: WardenServices,
  { reconciler, tags, ...place }: RunName,
  results: RunResult[],
  actions: Action[],
): Promise<RunReport> {
  const { clock, log, table } = services;
  const name = { cluster: place.cluster, reconciler };
  const now = clock.now();
  const errors = results.filter(({ outcome }) => outcome === 'failed').map(({ error }) => error);
  const raised: TrackedFinding[] = [];
  let unsaved: true | undefined;

  for (const action of actions.slice(0, MAX_LOGGED)) log.info('action', { ...name, action });
  const closedIn = new Map<RunResult, ClosedFinding[]>();
  for (const result of results) {
    const { opened, closed } = result.leased.findings.update(result, name.cluster, now);
    closedIn.set(result, closed);
    for (const finding of byUrgency(opened).slice(0, MAX_LOGGED))
      log.warn('finding opened', { ...name, finding: printAll(finding) });
    for (const { id, kind, object, ending } of byUrgency(closed).slice(0, MAX_LOGGED))
      log.info('finding closed', { ...name, finding: { id, kind, object, ending } });
  }
  const open = results.flatMap(({ leased }) => leased.findings.open);
  logOutages(services, name, open);
  const snoozes = await snoozesFor(table, [...open, ...[...closedIn.values()].flat()], now);
  await pMap(results, async (result) => {
    const { leased, changes = [], outcome } = result;
    const news = services.subscribers ? queueNews(leased.findings, place, snoozes, now) : [];
    const alarming = services.subscribers ? leased.findings.raise(now, snoozes) : [];
    // A snooze ends when its finding closes, so that the same fault pages again if it recurs.
    const ended = (closedIn.get(result) ?? []).filter(({ id }) => snoozes.has(id)).map(({ id }) => deleteSnooze(id));
    try {
      await leased.saveWithAlarms([...news, ...changes, ...ended], { ...place, tags }, now);
      raised.push(...alarming);
      await leased.lease.release(outcome === 'complete' ? now : undefined);
    } catch (error) {
      errors.push(error);
      unsaved = true;
      await leased.lease.release();
    }
  });

  const findings = open.map((finding) => withSnooze(finding, snoozes));
  const outcome = outcomeOf(results, errors);
  log.info('run ended', {
    ...name,
    ...outcome,
    note: outcome.note && print(outcome.note),
    actions: actions.length,
    openFindings: findings.length,
  });
  return { ...name, ...outcome, unsaved, actions, findings, raised };
}
