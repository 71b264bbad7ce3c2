import { compact, sumBy } from 'es-toolkit';
import pMap from 'p-map';
import { describeGatewayClass } from '../../controllers/discovery/gateways.js';
import { describePause } from '../../findings/catalogue/fleet.js';
import { byUrgency } from '../../findings/delivery/news.js';
import { withSnooze } from '../../findings/tracker.js';
import { parameterFindings, selectJobs } from '../../operator/clusters/select.js';
import { readPauseFindings, readPausesInForce } from '../../operator/pause.js';
import type { ClusterStatus } from '../../operator/status.js';
import { readStatus } from '../../operator/status.js';
import { CLEANUP_LEASE } from '../../reconcilers/cleanup/state.js';
import { HEALTH_LEASE } from '../../reconcilers/status/health/state.js';
import { snoozesFor } from '../../store/snoozes.js';
import { msg } from '../../util/message.js';
import { count } from '../../util/text.js';
import { formatDuration } from '../../util/time.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG } from '../command.js';
import { entryPointLine } from '../output/entry-points.js';
import { findingLines, pauseJson } from '../output/findings.js';
import type { Line } from '../output/terminal.js';
import { table } from '../output/terminal.js';

const ago = (time: string | undefined, now: number): string =>
  time ? `${formatDuration(now - Date.parse(time))} ago` : 'never';

const lastCompleteRunOf = (leases: ClusterStatus['leases'], lease: string): string | undefined =>
  leases.find(({ name }) => name === lease)?.lastCompleteRun;

const LEASE_COLUMNS = ['CLUSTER', 'RECONCILER', 'MODE', 'LAST COMPLETE RUN', 'LEASE'];

const leaseRows = ({ cluster, modes, leases }: ClusterStatus, now: number): string[][] =>
  leases.map(({ name, lastCompleteRun, heldBy }) => [
    cluster,
    name,
    { [CLEANUP_LEASE]: modes.cleanup, [HEALTH_LEASE]: modes.heal }[name] ?? modes.status,
    ago(lastCompleteRun, now),
    heldBy ?? 'free',
  ]);

/** The health check is the last phase of a status run, so its lease shows when that run last completed. */
function clusterRow({ cluster, modes, leases, findings }: ClusterStatus, now: number): string[] {
  function lastRun(lease: string): string {
    const time = lastCompleteRunOf(leases, lease);
    return time ? ago(time, now) : 'no run yet';
  }
  return [
    cluster,
    String(findings.length),
    `${modes.status}, ${lastRun(HEALTH_LEASE)}`,
    modes.heal,
    `${modes.cleanup}, ${lastRun(CLEANUP_LEASE)}`,
  ];
}

/** Says what the findings do not show yet, so that their absence or their advice is not taken at face value. */
function pendingLines({ cluster, modes, leases, approvals }: ClusterStatus, now: number): Line[] {
  const notRun = compact([
    modes.status !== 'off' && !lastCompleteRunOf(leases, HEALTH_LEASE) && 'status',
    modes.cleanup !== 'off' && !lastCompleteRunOf(leases, CLEANUP_LEASE) && 'cleanup',
  ]);
  const notChecked = `${cluster}: no ${notRun.join(' or ')} run has completed yet, so findings may be missing. A new cluster needs five minutes.`;
  return [
    ...(notRun.length > 0 ? [notChecked] : []),
    ...approvals.map(
      ({ stack, by, at }) => `${cluster}: ${stack} was approved ${ago(at, now)} by ${by}, and waits for cleanup.`,
    ),
  ];
}

const probeLines = ({ cluster, probes }: ClusterStatus, now: number): Line[] =>
  probes.map(({ controller, lastAnswered, whyNotSent }) => {
    const answer = lastAnswered ? `last answered a probe ${ago(lastAnswered, now)}` : 'has not answered a probe yet';
    return msg`${cluster}: ${controller} ${whyNotSent ? msg`cannot be probed: ${whyNotSent}` : answer}`;
  });

const entryPointLines = ({ cluster, entryPoints }: ClusterStatus): Line[] =>
  entryPoints.length > 0 ? ['', [['bold', `Entry points of ${cluster}`]], ...entryPoints.map(entryPointLine)] : [];

const openFindingLines = ({ cluster, findings }: ClusterStatus): Line[] => [
  '',
  [['bold', cluster]],
  ...byUrgency(findings).flatMap((finding) =>
    findingLines({ ...finding, summary: `${finding.summary} (since ${finding.since})` }),
  ),
];

export const status: CommandDefinition<{ cluster?: string; leases?: boolean }> = {
  usage: 'status',
  description: "Show the open findings, and each cluster's modes, last complete runs, probes and entry points.",
  examples: ['status'],
  flags: {
    cluster: CLUSTER_FLAG,
    leases: { usage: '--leases', description: 'also show each lease, and who holds it' },
  },
  async run({ flags, openWarden }) {
    const warden = await openWarden();
    const { platform } = warden;
    const selected = selectJobs(flags, warden);
    const now = platform.clock.now();
    const clusters = await pMap(selected.jobs, ({ config }) => readStatus(platform.table, config, now), {
      concurrency: 8,
    });
    const configFindings = parameterFindings(flags, warden);
    const snoozes = await snoozesFor(platform.table, configFindings, now);
    const invalid = configFindings.map((finding) => withSnooze(finding, snoozes));
    const pauses = await readPausesInForce(warden, flags.cluster);
    const findings = await readPauseFindings(warden, flags.cluster);
    const open = [
      ...clusters.filter(({ findings }) => findings.length > 0).flatMap(openFindingLines),
      ...[...invalid, ...findings].flatMap(findingLines),
    ];
    const total = sumBy(clusters, (entry) => entry.findings.length) + invalid.length + findings.length;
    return {
      json: { clusters, invalid, pauses: pauses.map(pauseJson), findings },
      exitCode: invalid.length > 0 ? 1 : 0,
      lines: [
        ...pauses.map((pause): Line => [['red', 'PAUSED'], ` ${describePause(pause)}`]),
        ...(open.length > 0 ? [`${count(total, 'open finding')}.`, ...open] : ['No open findings.']),
        ...clusters.flatMap((entry) => pendingLines(entry, now)),
        '',
        ...table([
          ['CLUSTER', 'FINDINGS', 'STATUS', 'HEAL', 'CLEANUP'],
          ...clusters.map((entry) => clusterRow(entry, now)),
        ]),
        ...clusters.flatMap((entry) => probeLines(entry, now)),
        ...clusters.flatMap(({ cluster, gatewayClasses }) =>
          gatewayClasses.map((summary) => `${cluster}: ${describeGatewayClass(summary)}`),
        ),
        ...clusters.flatMap(entryPointLines),
        ...(flags.leases ? ['', ...table([LEASE_COLUMNS, ...clusters.flatMap((entry) => leaseRows(entry, now))])] : []),
      ],
    };
  },
};
