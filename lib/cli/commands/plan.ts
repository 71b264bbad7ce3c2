import { describeFailure } from '../../findings/failure.js';
import type { Finding } from '../../findings/kinds.js';
import { hasStatus } from '../../kube/errors.js';
import { labelOf } from '../../kube/model.js';
import { whyNotGone } from '../../reconcilers/cleanup/apply/finalizers.js';
import { describeObstacle, describeParts, describeRefusal } from '../../reconcilers/cleanup/findings/candidates.js';
import {
  describeDependents,
  describeLeftUndone,
  describeStuckBindings,
} from '../../reconcilers/cleanup/findings/plan.js';
import { noticesOf } from '../../reconcilers/cleanup/findings/snapshot.js';
import { finalizerOf, resourceIdsOf } from '../../reconcilers/cleanup/model.js';
import { planReleases } from '../../reconcilers/cleanup/plan/bindings.js';
import type { Judgement, Review } from '../../reconcilers/cleanup/plan/planner.js';
import type { Job, Platform } from '../../reconcilers/platform.js';
import { describeAddresses, describeUnrepaired } from '../../reconcilers/status/findings.js';
import { describeInvalid } from '../../runtime/jobs.js';
import { count } from '../../util/text.js';
import { openContext, select } from '../context.js';
import type { Call } from '../options.js';
import { previewCleanup, previewStatus, withAccess } from '../preview.js';
import { findingLines } from '../render.js';
import type { Line, Result } from '../terminal.js';
import { progress } from '../terminal.js';

/** 2 would be a wrong call. */
const HAS_CHANGES = 3;

interface Step {
  type: 'repair-status' | 'delete' | 'remove-finalizer';
  object: string;
  detail: string;
  resources?: string[];
}

interface ClusterPlan {
  cluster: string;
  changes: Step[];
  waiting: { object: string; reason: string }[];
  findings: Finding[];
  failed: boolean;
}

async function planDeletion(plan: ClusterPlan, { subject, decision }: Judgement, review: Review): Promise<void> {
  const { site, survey } = review;
  const { stack } = subject;
  if (subject.situation !== 'leaving' && stack.parts.length > 0)
    plan.changes.push({
      type: 'delete',
      object: subject.id,
      detail: `${[describeParts(stack), ...describeDependents(subject, review)].join(', with ')}; by ${decision.why}`,
      resources: resourceIdsOf(stack),
    });
  for (const object of subject.terminating) {
    const finalizer = finalizerOf(stack);
    const obstacle = whyNotGone(subject, object, survey, site.config.clusterTag);
    // Webhooks answer a dry run as they would the real patch. A caller who may not patch just learns less.
    const dryRun = site.kube?.setFinalizers(
      object,
      object.finalizers.filter((held) => held !== finalizer),
      { dryRun: true },
    );
    const outcome = await dryRun?.catch((error: unknown) =>
      hasStatus(error, 403) ? undefined : Promise.reject(error),
    );
    if (obstacle && !obstacle.passing) plan.findings.push(describeObstacle(subject.id, obstacle, 0));
    else if (outcome?.result === 'refused') plan.findings.push(describeRefusal(object, outcome));
    else plan.changes.push({ type: 'remove-finalizer', object: labelOf(object), detail: finalizer });
  }
}

async function planCleanup(plan: ClusterPlan, review: Review, now: number): Promise<void> {
  const { survey, site } = review;
  for (const subject of review.agenda) {
    const judgement = await review.judge(subject);
    if (judgement.decision.step === 'go') await planDeletion(plan, judgement, review);
    else plan.findings.push(...(await describeLeftUndone(judgement, review, now)));
    if (judgement.decision.step === 'wait') plan.waiting.push({ object: subject.id, reason: judgement.decision.why });
  }
  for (const { binding, step } of planReleases(survey, site, review.memory, now))
    if (step === 'go')
      plan.changes.push({ type: 'remove-finalizer', object: labelOf(binding), detail: 'its target group is gone' });
  plan.findings.push(...describeStuckBindings(survey, review, now), ...noticesOf(survey, site, now));
}

async function planCluster(platform: Platform, job: Job): Promise<ClusterPlan> {
  const { config } = job;
  const plan: ClusterPlan = { cluster: config.id, changes: [], waiting: [], findings: [], failed: false };
  progress(`Reading ${config.id}…`);
  try {
    await withAccess(platform, config, async (access) => {
      const review =
        config.cleanup.mode === 'off' ? undefined : await previewCleanup(platform, job, access, platform.table);
      if (review) await planCleanup(plan, review, platform.clock.now());
      if (config.status.mode === 'off' || job.origin === 'record' || (review && !review.site.kube)) return;
      for (const { repairs, waiting, observations } of await previewStatus(platform, config, access, platform.table)) {
        for (const { ingress, addresses } of repairs) {
          if (config.status.mode === 'observe') plan.findings.push(describeUnrepaired(ingress, addresses));
          else
            plan.changes.push({
              type: 'repair-status',
              object: labelOf(ingress),
              detail: `${describeAddresses(ingress.published)} → ${describeAddresses(addresses)}`,
            });
        }
        for (const ingress of waiting)
          plan.waiting.push({
            object: labelOf(ingress),
            reason: 'its controller still has time to write the address (repairAfter)',
          });
        for (const observation of observations) plan.findings.push(observation);
      }
    });
  } catch (error) {
    plan.failed = true;
    plan.findings.push(describeFailure(error, config, config.id));
  }
  return plan;
}

const planLines = ({ cluster, changes, waiting, findings }: ClusterPlan): Line[] => [
  [['bold', cluster]],
  ...changes.map(
    ({ type, object, detail }): Line => [
      '  ',
      type === 'repair-status' ? ['green', `~ ${type}`] : ['red', `- ${type}`],
      `  ${object}  `,
      ['dim', detail],
    ],
  ),
  ...waiting.map(({ object, reason }) => `  … waiting  ${object}: ${reason}`),
  ...findings.flatMap(findingLines),
  '',
];

export async function plan(call: Call): Promise<Result> {
  const context = await openContext(call);
  const { jobs, invalid } = select(call, context);
  const clusters: ClusterPlan[] = [];
  for (const job of jobs) clusters.push(await planCluster(context.platform, job));
  const bad = describeInvalid({ clusters: [], invalid });
  const total = (key: 'changes' | 'waiting' | 'findings'): number =>
    clusters.reduce((sum, entry) => sum + entry[key].length, 0);
  const failed = bad.length > 0 || clusters.some((entry) => entry.failed);
  return {
    json: { clusters, invalid: bad },
    lines: [
      ...clusters.flatMap(planLines),
      ...bad.flatMap(findingLines),
      `Plan: ${count(total('changes'), 'change')}, ${total('waiting')} waiting, ${count(total('findings'), 'finding')}.`,
    ],
    exitCode: failed ? 1 : call.options.detailedExitcode && total('changes') > 0 ? HAS_CHANGES : 0,
  };
}
