import { setTimeout as sleep } from 'node:timers/promises';
import type { FindingKind } from '../findings/kinds.js';
import type { ReportedFinding } from '../findings/model.js';
import { isAbout, objectSubject, stackSubject } from '../findings/model.js';
import type { Action } from '../findings/run-report.js';
import type { Binding } from '../kube/model.js';
import { CLUSTER_LEFTOVERS } from '../reconcilers/cleanup/apply/cluster-leftovers.js';
import { readCleanupState } from '../reconcilers/cleanup/preview.js';
import { reconcileCleanup } from '../reconcilers/cleanup/reconciler.js';
import type { Consent, Job, Platform } from '../reconcilers/platform.js';
import type { Approval } from '../store/approvals.js';
import { PauseWatch } from '../store/pauses.js';
import { SECOND } from '../util/time.js';
import { actionLine } from './render.js';
import { CliError, progress } from './terminal.js';

const LONGEST_PAUSE = 15 * SECOND;

/** These can be about a Kubernetes object, and then do not name its stack. */
const BLOCKING: FindingKind[] = ['webhook-refused', 'foreign-finalizer', 'deletion-blocked'];

interface Goal {
  /** What the operator said yes to. These stay in memory. */
  approvals: Approval[];
  bindings: Binding[];
  clusterLeftovers: Consent['clusterLeftovers'];
  giveUpAt: number;
}

export interface SweepOutcome {
  actions: Action[];
  blockers: ReportedFinding[];
  /** About the DNS records and origins that still point at what was deleted. */
  dangling: ReportedFinding[];
}

/** Runs cleanups until all that the operator said yes to is gone or blocked. */
export async function runUntilDone(
  platform: Platform,
  job: Job,
  { approvals, bindings, clusterLeftovers, giveUpAt }: Goal,
): Promise<SweepOutcome> {
  const { table, clock, interrupt } = platform;
  const quiet = { ...platform, log: { info: () => {}, warn: () => {} } };
  const stacks = approvals.map(({ stack }) => stack);
  const consent = {
    stacks: new Map(approvals.map((approval) => [approval.stack, approval])),
    bindings: bindings.map(({ uid }) => uid),
    clusterLeftovers,
  };
  const ours = [...[...stacks, CLUSTER_LEFTOVERS].map(stackSubject), ...bindings.map(objectSubject)];
  const actions: Action[] = [];
  for (let pause = SECOND; ; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
    const report = await reconcileCleanup(quiet, { ...job, consent });
    interrupt?.throwIfAborted();
    actions.push(...report.actions);
    progress(...report.actions.map(actionLine));
    if (report.outcome === 'failed') throw new CliError(`The sweep failed (${report.error}); run it again to go on.`);

    const { why: whyPaused } = await new PauseWatch(platform, job.config.arn).refresh();
    if (whyPaused) throw new CliError(`The sweep has stopped, since ${whyPaused}`);

    const waiting = report.findings.filter(({ kind }) => kind === 'deletion-waiting');
    const dangling = report.findings.filter(({ kind }) => kind === 'dns-dangling');
    const blockers = report.findings.filter(
      (finding) =>
        BLOCKING.includes(finding.kind) || (isAbout(finding, ...ours) && ![...waiting, ...dangling].includes(finding)),
    );
    // A run forgets a candidate once it is finished with it.
    const { evaluatedAt } = await readCleanupState(table, job.config.arn);
    const pending = stacks.filter((id) => id in evaluatedAt);
    const finished = pending.length === 0 && !waiting.some((finding) => isAbout(finding, ...ours));
    const stalled = report.actions.length === 0 && waiting.length === 0 && blockers.length > 0;
    if (report.outcome === 'complete' && (finished || stalled)) return { actions, blockers, dangling };
    if (clock.now() >= giveUpAt)
      throw new CliError(
        `Timed out on ${[...pending, ...waiting.flatMap(({ evidence }) => evidence)].join('; ') || 'the lease'}; run it again to go on.`,
      );
    progress(
      ...(report.outcome === 'skipped'
        ? ['Waiting for the run that holds the lease…']
        : waiting.map(({ object, evidence }) => `Waiting on ${object}: ${evidence.join('; ')}`)),
    );
    await sleep(pause, undefined, { signal: interrupt });
  }
}
