import type { RunReport } from '../../findings/run-report.js';
import { readApprovals } from '../../store/approvals.js';
import { Slot } from '../../store/leased-state.js';
import { putRecord, readRecord } from '../../store/records.js';
import { clusterPartition } from '../../store/table.js';
import { Deadline, OutOfTimeError, TIMING } from '../../util/deadline.js';
import type { Ending } from '../finish-run.js';
import { conclude, endedBy } from '../finish-run.js';
import type { Access, Job, Platform } from '../platform.js';
import { Applier } from './apply/executor.js';
import { Bookkeeper } from './apply/journal.js';
import type { Run } from './apply/run.js';
import { isolate } from './apply/run.js';
import { describeLeftUndone, describeStuckBindings } from './findings/plan.js';
import { noticesOf } from './findings/snapshot.js';
import { locate } from './observe/cluster.js';
import { checkBreaker } from './plan/circuit-breaker.js';
import { needsDecision, Review } from './plan/planner.js';
import { blankMemory } from './state.js';

export const CLEANUP_SLOT = 'cleanup';

async function cleanUp({ table, clock, log }: Platform, job: Job, access: Access, run: Run): Promise<void> {
  const { config } = job;
  const { slot } = run;
  const startedAt = clock.now();
  const record = await readRecord(table, config.arn, startedAt);
  const remember = async (seen: { vpcId: string; createdAt: number }): Promise<void> => {
    if (job.origin === 'parameter')
      await slot.save(putRecord({ config, vpcId: seen.vpcId, createdAt: seen.createdAt, configuredAt: startedAt }));
  };
  // The record must follow the parameter even when the cluster cannot be reached, or a withdrawn opt-in would live on.
  if (record) await remember(record);
  const site = config.cleanup.mode === 'off' ? undefined : await locate(job, access, record);
  if (!site) return;
  if (site.vpcId !== record?.vpcId || site.createdAt !== record.createdAt) await remember(site);

  const before = slot.state.memory;
  const review = await Review.start(site, before, await readApprovals(table, config.arn), clock, {
    thrifty: job.origin !== 'operator',
  });
  const surveyTime = clock.now() - startedAt;
  slot.state.memory = review.memory;
  const books = new Bookkeeper(review, run);
  const applier = new Applier(review, run, books);
  const dropApproval = async (id: string, why: string): Promise<void> => {
    await books.dropApproval(id);
    log.warn('approval lapsed', { cluster: config.id, stack: id, why });
  };
  for (const [id, deletion] of Object.entries(before.deletions)) {
    if (!review.memory.deletions[id])
      books.cancel(id, deletion, 'the stack has a new claim or resource, or the cluster was re-created');
  }
  for (const id of [...review.approvals.keys()]) {
    if (!review.survey.cases.some((subject) => subject.id === id && needsDecision(subject)))
      await dropApproval(id, 'the stack is claimed, unknown or gone');
  }
  await checkBreaker(site, review.survey.cases, review.memory);

  // Finishing takes a second survey, so that much time is kept back.
  const stopAt = slot.lease.deadline.at - 3 * TIMING.cleanup.callTime - surveyTime;
  const { agenda } = review;
  let judged = 0;
  for (const subject of agenda) {
    if (judged > 0 && clock.now() > stopAt) break;
    judged++;
    const judgement = await isolate(run, review.judge(subject));
    if (!judgement) continue;
    const { decision } = judgement;
    if (decision.lapsed) await dropApproval(subject.id, decision.lapsed);
    if (decision.step !== 'go') run.observations.push(...(await describeLeftUndone(judgement, review, clock.now())));
    else if (!site.consent || site.consent.stacks.includes(subject.id)) await applier.carryOut(judgement);
  }
  const latest = await applier.finish();
  run.observations.push(...noticesOf(latest, site, clock.now()), ...describeStuckBindings(latest, review, clock.now()));
  if (run.errors.length > 0) throw run.errors[0];
  if (judged < agenda.length) throw new OutOfTimeError();
}

/** One cleanup run: lease, observe, plan, apply, report. */
export async function reconcileCleanup(platform: Platform, job: Job): Promise<RunReport> {
  const { config } = job;
  const subject = { cluster: config.id, reconciler: 'cleanup' } as const;
  const deadline = new Deadline(platform.clock, TIMING.cleanup, platform.interrupt);
  const id = platform.newRunId();
  const slot = await Slot.open(platform, {
    pk: clusterPartition(config.arn),
    name: CLEANUP_SLOT,
    runId: id,
    deadline,
    blank: blankMemory(),
  });
  if (!slot) return conclude(platform, subject, [], []);

  const run: Run = {
    id,
    slot,
    table: platform.table,
    clock: platform.clock,
    actions: [],
    observations: [],
    changes: [],
    errors: [],
  };
  const access = platform.access(config, deadline);
  let ending: Ending = { slot, outcome: 'complete', observations: run.observations, covers: () => true };
  try {
    await cleanUp(platform, job, access, run);
  } catch (error) {
    ending = endedBy(error, { slot, config, object: CLEANUP_SLOT, observations: run.observations });
  } finally {
    access.close();
  }
  return conclude(platform, subject, [{ ...ending, changes: run.changes }], run.actions);
}
