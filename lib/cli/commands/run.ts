import pMap from 'p-map';
import type { RunReport } from '../../findings/run-report.js';
import { reconcileCleanup } from '../../reconcilers/cleanup/reconciler.js';
import type { Job } from '../../reconcilers/platform.js';
import { reconcileStatus } from '../../reconcilers/status/reconciler.js';
import { appliesTo, describeInvalid } from '../../runtime/jobs.js';
import { RECONCILERS } from '../../util/deadline.js';
import { count, messageOf } from '../../util/text.js';
import { iso } from '../../util/time.js';
import { openContext, select } from '../context.js';
import type { Call } from '../options.js';
import { actionLine, findingLines } from '../render.js';
import type { Line, Result } from '../terminal.js';

const RECONCILE = { status: reconcileStatus, cleanup: reconcileCleanup };

function reportLines({ cluster, reconciler, outcome, error, actions, findings }: RunReport): Line[] {
  const note = outcome === 'skipped' ? ', since another run holds the lease' : error ? `: ${error}` : '';
  return [
    [['bold', `${cluster} ${reconciler}`], ': ', [outcome === 'failed' ? 'red' : 'green', outcome], note],
    ...actions.map(actionLine),
    ...findings.flatMap(findingLines),
  ];
}

export async function run(call: Call): Promise<Result> {
  const context = await openContext(call);
  const { platform } = context;
  const { jobs, invalid } = select(call, context);

  async function runCluster(job: Job): Promise<RunReport[]> {
    const reports: RunReport[] = [];
    for (const reconciler of RECONCILERS.filter((name) => appliesTo(name, job))) {
      if (call.interrupt.aborted) break;
      const failed = (error: unknown): RunReport => ({
        cluster: job.config.id,
        reconciler,
        outcome: 'failed',
        error: messageOf(error),
        actions: [],
        findings: [],
        raised: [],
      });
      reports.push(await RECONCILE[reconciler](platform, job).catch(failed));
    }
    return reports;
  }
  const reports = (await pMap(jobs, runCluster, { concurrency: 4 })).flat();
  const bad = describeInvalid({ clusters: [], invalid }).map((found, index) => ({
    ...found,
    cluster: invalid[index]?.id,
    since: iso(platform.clock.now()),
  }));
  const ok = bad.length === 0 && reports.every(({ outcome }) => outcome !== 'failed');
  return {
    json: {
      ok,
      runs: reports.map(({ cluster, reconciler, outcome, error, actions }) => ({
        cluster,
        reconciler,
        outcome,
        error,
        actions,
      })),
      findings: [...bad, ...reports.flatMap(({ findings }) => findings)],
    },
    lines: [...reports.flatMap(reportLines), ...bad.flatMap(findingLines), `Ran ${count(jobs.length, 'cluster')}.`],
    exitCode: ok ? 0 : 1,
  };
}
