import { setTimeout as sleep } from 'node:timers/promises';
import type { FindingKind } from '../../findings/catalogue/index.js';
import type { ReportedFinding } from '../../findings/model.js';
import { isAbout } from '../../findings/model.js';
import { objectSubject, stackSubject } from '../../findings/subject.js';
import { CLUSTER_LEFTOVERS } from '../../reconcilers/cleanup/apply/cluster-leftovers.js';
import { reconcileCleanup } from '../../reconcilers/cleanup/reconciler.js';
import { approvalFor } from '../../reconcilers/cleanup/report/proposals.js';
import type { Job, Platform } from '../../reconcilers/run/platform.js';
import { SILENT_LOG } from '../../reconcilers/run/platform.js';
import type { Action } from '../../reconcilers/run/run-report.js';
import { PauseWatch } from '../../store/pauses.js';
import { msg } from '../../util/message.js';
import { SECOND } from '../../util/time.js';
import { CommandError } from '../errors.js';
import type { SweepPlan } from './plan.js';

const MAX_RETRY_DELAY = 15 * SECOND;

/** The kinds that always block a sweep. A finding of these kinds may name a Kubernetes object and not its stack. */
const BLOCKING_KINDS: FindingKind[] = ['webhook-refused', 'foreign-finalizer', 'deletion-blocked'];

interface SweepOptions {
  /** The ARN of the operator who confirmed the sweep. */
  by: string;
  timeout: number;
  onActions(actions: Action[]): void;
  onWait(reasons: string[]): void;
}

export interface SweepOutcome {
  actions: Action[];
  blockers: ReportedFinding[];
  /** Findings about the DNS records and CloudFront origins that still point at a deleted load balancer. */
  dangling: ReportedFinding[];
}

/**
 * Repeats cleanup runs until everything that the operator confirmed is deleted or blocked. The consent is never stored.
 */
export async function runSweep(
  platform: Platform,
  job: Job,
  { going, bindings, leftovers }: SweepPlan,
  { by, timeout, onActions, onWait }: SweepOptions,
): Promise<SweepOutcome> {
  const { clock, interrupt } = platform;
  const silentPlatform = { ...platform, log: SILENT_LOG };
  const at = clock.now();
  const stacks = going.map(({ id }) => id);
  const consent = {
    stacks: new Map(going.map((proposal) => [proposal.id, approvalFor(proposal, { by, at })])),
    bindings: bindings.map(({ uid }) => uid),
    clusterLeftovers: { ids: leftovers.ids, by },
  };
  const confirmedSubjects = [...[...stacks, CLUSTER_LEFTOVERS].map(stackSubject), ...bindings.map(objectSubject)];
  const actions: Action[] = [];
  for (let delay = SECOND; ; delay = Math.min(2 * delay, MAX_RETRY_DELAY)) {
    const report = await reconcileCleanup(silentPlatform, { ...job, consent });
    actions.push(...report.actions);
    onActions(report.actions);
    interrupt?.throwIfAborted();
    const failure = new Error(`The sweep failed (${report.error}); run it again to go on.`);
    const failed = [...report.outcomes].filter(([, outcome]) => outcome === 'failed').map(([id]) => id);
    if (report.outcome === 'failed' && failed.length === 0) throw failure;

    const { why: whyPaused } = await new PauseWatch(platform, job.config).refresh();
    if (whyPaused) throw new CommandError(msg`The sweep has stopped, since ${whyPaused}`);

    const waiting = report.findings.filter(({ kind }) => kind === 'deletion-waiting');
    const dangling = report.findings.filter(({ kind }) => kind === 'dns-dangling');
    const blockers = report.findings.filter(
      (finding) =>
        BLOCKING_KINDS.includes(finding.kind) ||
        (isAbout(finding, ...confirmedSubjects) && ![...waiting, ...dangling].includes(finding)),
    );
    // A stack without an outcome is no longer a candidate: it is gone, or has an owner again.
    const pending = stacks.filter(
      (id) => (report.outcomes.get(id) ?? 'finished') !== 'finished' && !failed.includes(id),
    );
    const finished = pending.length === 0 && !waiting.some((finding) => isAbout(finding, ...confirmedSubjects));
    const stalled = report.actions.length === 0 && waiting.length === 0 && blockers.length > 0;
    if ((report.outcome === 'complete' || report.outcome === 'failed') && (finished || stalled)) {
      // A failed stack is reported only after the other stacks are done.
      if (stacks.some((id) => failed.includes(id))) throw failure;
      return { actions, blockers, dangling };
    }
    if (clock.now() >= at + timeout)
      throw new Error(
        `Timed out on ${[...pending, ...waiting.flatMap(({ evidence }) => evidence)].join('; ') || 'the lease'}; run it again to go on.`,
      );
    onWait(
      report.outcome === 'skipped'
        ? ['Waiting for the run that holds the lease…']
        : waiting.map(({ object, evidence }) => `Waiting on ${object}: ${evidence.join('; ')}`),
    );
    await sleep(delay, undefined, { signal: interrupt });
  }
}
