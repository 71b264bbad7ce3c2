import { pick } from 'es-toolkit';
import pMap from 'p-map';
import { parameterFindings, selectJobs } from '../../operator/clusters/select.js';
import { readPauseFindings } from '../../operator/pause.js';
import { runCluster } from '../../operator/run.js';
import type { RunReport } from '../../reconcilers/run/run-report.js';
import { PARAMETERS } from '../../runtime/fleet-findings.js';
import { msg } from '../../util/message.js';
import { count } from '../../util/text.js';
import { iso } from '../../util/time.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG } from '../command.js';
import { actionLine, findingLines } from '../output/findings.js';
import type { Line } from '../output/terminal.js';

function reportLines({ cluster, reconciler, outcome, error, note, actions, findings }: RunReport): Line[] {
  const why = note ?? (outcome === 'skipped' ? 'another run holds the lease' : undefined);
  return [
    [
      ['bold', `${cluster} ${reconciler}`],
      ': ',
      [outcome === 'failed' ? 'red' : 'green', outcome],
      error ? `: ${error}` : '',
      why ? msg`, since ${why}` : '',
    ],
    ...actions.map(actionLine),
    ...findings.flatMap(findingLines),
  ];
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
    const configFindings = parameterFindings(flags, warden);
    const reports = (await pMap(jobs, (job) => runCluster(platform, job), { concurrency: 4 })).flat();
    warden.changes.addActions(reports.flatMap(({ actions }) => actions));
    const since = iso(platform.clock.now());
    const datedConfigFindings = configFindings.map((finding, index) => ({
      ...finding,
      cluster: invalid[index]?.id ?? PARAMETERS,
      since,
    }));
    const paused = await readPauseFindings(warden, flags.cluster);
    const ok = datedConfigFindings.length === 0 && reports.every(({ outcome }) => outcome !== 'failed');
    const runs = reports.map((report) =>
      pick(report, ['cluster', 'reconciler', 'outcome', 'error', 'note', 'actions']),
    );
    return {
      json: { ok, runs, findings: [...datedConfigFindings, ...paused, ...reports.flatMap(({ findings }) => findings)] },
      lines: [
        ...reports.flatMap(reportLines),
        ...[...datedConfigFindings, ...paused].flatMap(findingLines),
        `Ran ${count(jobs.length, 'cluster')}.`,
      ],
      exitCode: ok ? 0 : 1,
    };
  },
};
