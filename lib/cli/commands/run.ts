import pMap from 'p-map';
import { RECONCILER_NAMES } from '../../config/timing.js';
import type { RunReport } from '../../findings/run-report.js';
import type { Job, Platform } from '../../reconcilers/platform.js';
import { appliesTo, describeInvalid } from '../../runtime/jobs.js';
import { RECONCILERS } from '../../runtime/reconcilers.js';
import { count, messageOf } from '../../util/text.js';
import { iso } from '../../util/time.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG } from '../command.js';
import { actionLine, findingLines } from '../render.js';
import { selectJobs } from '../select.js';
import type { Line } from '../terminal.js';

function reportLines({ cluster, reconciler, outcome, error, actions, findings }: RunReport): Line[] {
  const skipped = outcome === 'skipped' ? ', since another run holds the lease' : '';
  return [
    [
      ['bold', `${cluster} ${reconciler}`],
      ': ',
      [outcome === 'failed' ? 'red' : 'green', outcome],
      error ? `: ${error}` : skipped,
    ],
    ...actions.map(actionLine),
    ...findings.flatMap(findingLines),
  ];
}

async function runCluster(platform: Platform, job: Job): Promise<RunReport[]> {
  const reports: RunReport[] = [];
  for (const reconciler of RECONCILER_NAMES.filter((name) => appliesTo(name, job))) {
    if (platform.interrupt?.aborted) break;
    const failed = (error: unknown): RunReport => ({
      cluster: job.config.id,
      reconciler,
      outcome: 'failed',
      error: messageOf(error),
      actions: [],
      findings: [],
      raised: [],
    });
    reports.push(await RECONCILERS[reconciler](platform, job).catch(failed));
  }
  return reports;
}

export const run: CommandDefinition<{ cluster?: string }> = {
  usage: 'run',
  description: 'Run every reconciler once, under the same leases as the deployment.',
  examples: ['run', 'run --cluster prod --json'],
  flags: { cluster: CLUSTER_FLAG },
  async run({ flags, openWarden }) {
    const warden = await openWarden();
    const { platform } = warden;
    const { jobs, invalid } = selectJobs(flags, warden);
    const reports = (await pMap(jobs, (job) => runCluster(platform, job), { concurrency: 4 })).flat();
    const since = iso(platform.clock.now());
    const bad = invalid.map((parameter) => ({ ...describeInvalid(parameter), cluster: parameter.id, since }));
    const ok = bad.length === 0 && reports.every(({ outcome }) => outcome !== 'failed');
    const runs = reports.map(({ cluster, reconciler, outcome, error, actions }) => ({
      cluster,
      reconciler,
      outcome,
      error,
      actions,
    }));
    return {
      json: { ok, runs, findings: [...bad, ...reports.flatMap(({ findings }) => findings)] },
      lines: [...reports.flatMap(reportLines), ...bad.flatMap(findingLines), `Ran ${count(jobs.length, 'cluster')}.`],
      exitCode: ok ? 0 : 1,
    };
  },
};
