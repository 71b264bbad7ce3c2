import { sumBy, uniq } from 'es-toolkit';
import pMap from 'p-map';
import { clusterKeyOf } from '../../config/identity.js';
import type { ClusterConfig, Mode } from '../../config/model.js';
import { describeScope, LBC_SCOPE } from '../../controllers/discovery/scope.js';
import { byUrgency } from '../../findings/delivery/news.js';
import type { TrackedFinding } from '../../findings/model.js';
import { withSnooze } from '../../findings/tracker.js';
import { parameterFindings, selectJobs } from '../../operator/clusters/select.js';
import { pauseJson, readPauseFindings, readPausesInForce } from '../../operator/pause.js';
import { CLEANUP_LEASE } from '../../reconcilers/cleanup/state.js';
import { statusLeaseName } from '../../reconcilers/status/addresses/state.js';
import { HEALTH_LEASE } from '../../reconcilers/status/health/state.js';
import { readHealthState } from '../../reconcilers/status/preview.js';
import type { LeaseState } from '../../store/overview.js';
import { readLeases, readOpenFindings } from '../../store/overview.js';
import { describePause } from '../../store/pauses.js';
import { snoozesFor } from '../../store/snoozes.js';
import type { Table } from '../../store/table.js';
import { clusterPartition } from '../../store/table.js';
import { count } from '../../util/text.js';
import { formatDuration, iso } from '../../util/time.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG } from '../command.js';
import { findingLines } from '../output/findings.js';
import type { Line } from '../output/terminal.js';
import { table } from '../output/terminal.js';

interface ClusterStatus {
  cluster: string;
  arn: string;
  fleet?: string;
  modes: { status: Mode; heal: Mode; cleanup: Mode };
  leases: LeaseState[];
  /** `lastAnswered` is when the latest probe that got its answer was sent. */
  probes: { controller: string; lastAnswered?: string; whyNotSent?: string }[];
  findings: TrackedFinding[];
}

async function readStatus(store: Table, config: ClusterConfig, now: number): Promise<ClusterStatus> {
  const pk = clusterPartition(clusterKeyOf(config));
  const findings = await readOpenFindings(store, pk, now);
  const { classes: lastServed, controllers } = await readHealthState(store, clusterKeyOf(config));
  const scopes = uniq([LBC_SCOPE, ...Object.keys(config.status.classes), ...lastServed]);
  const leases = await readLeases(store, pk, [...scopes.map(statusLeaseName), HEALTH_LEASE, CLEANUP_LEASE], now);
  const probes = Object.entries(controllers).flatMap(([key, { probes: record }]) => {
    const at = record?.answeredAt.light;
    return record
      ? [
          {
            controller: describeScope(key),
            lastAnswered: at === undefined ? undefined : iso(at),
            whyNotSent: record.whyNotSent,
          },
        ]
      : [];
  });
  const modes = { status: config.status.mode, heal: config.heal.mode, cleanup: config.cleanup.mode };
  return { cluster: config.id, arn: config.arn, fleet: config.fleet, modes, leases, probes, findings };
}

const ago = (time: string | undefined, now: number): string =>
  time ? `${formatDuration(now - Date.parse(time))} ago` : 'never';

const LEASE_COLUMNS = ['CLUSTER', 'RECONCILER', 'MODE', 'LAST COMPLETE RUN', 'LEASE'];

const leaseRows = ({ cluster, modes, leases }: ClusterStatus, now: number): string[][] =>
  leases.map(({ name, lastCompleteRun, heldBy }) => [
    cluster,
    name,
    { [CLEANUP_LEASE]: modes.cleanup, [HEALTH_LEASE]: modes.heal }[name] ?? modes.status,
    ago(lastCompleteRun, now),
    heldBy ?? 'free',
  ]);

/** A cluster's status runs are complete when its health check is, which comes last. */
function clusterRow({ cluster, modes, leases, findings }: ClusterStatus, now: number): string[] {
  const lastRun = (lease: string): string => ago(leases.find(({ name }) => name === lease)?.lastCompleteRun, now);
  return [
    cluster,
    String(findings.length),
    `${modes.status}, ${lastRun(HEALTH_LEASE)}`,
    modes.heal,
    `${modes.cleanup}, ${lastRun(CLEANUP_LEASE)}`,
  ];
}

const probeLines = ({ cluster, probes }: ClusterStatus, now: number): Line[] =>
  probes.map(({ controller, lastAnswered, whyNotSent }) => {
    const answer = lastAnswered ? `last answered a probe ${ago(lastAnswered, now)}` : 'has not answered a probe yet';
    return `${cluster}: ${controller} ${whyNotSent ? `cannot be probed: ${whyNotSent}` : answer}`;
  });

const openFindingLines = ({ cluster, findings }: ClusterStatus): Line[] => [
  '',
  [['bold', cluster]],
  ...byUrgency(findings).flatMap((finding) =>
    findingLines({ ...finding, summary: `${finding.summary} (since ${finding.since})` }),
  ),
];

export const status: CommandDefinition<{ cluster?: string; leases?: boolean }> = {
  usage: 'status',
  description: "Show the open findings, and each cluster's modes, last complete runs and probes.",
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
    const ofParameters = parameterFindings(flags, warden);
    const snoozes = await snoozesFor(platform.table, ofParameters, now);
    const invalid = ofParameters.map((finding) => withSnooze(finding, snoozes));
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
        '',
        ...table([
          ['CLUSTER', 'FINDINGS', 'STATUS', 'HEAL', 'CLEANUP'],
          ...clusters.map((entry) => clusterRow(entry, now)),
        ]),
        ...clusters.flatMap((entry) => probeLines(entry, now)),
        ...(flags.leases ? ['', ...table([LEASE_COLUMNS, ...clusters.flatMap((entry) => leaseRows(entry, now))])] : []),
      ],
    };
  },
};
