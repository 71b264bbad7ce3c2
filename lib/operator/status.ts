import { uniq } from 'es-toolkit';
import { clusterKeyOf } from '../config/incarnation.js';
import type { ClusterConfig, Mode } from '../config/model.js';
import type { GatewayClassSummary } from '../controllers/discovery/gateways.js';
import { describeScope, LBC_SCOPE } from '../controllers/discovery/scope.js';
import type { TrackedFinding } from '../findings/model.js';
import { hasExpired } from '../reconcilers/cleanup/plan/approvals.js';
import { CLEANUP_LEASE } from '../reconcilers/cleanup/state.js';
import { statusLeaseName } from '../reconcilers/status/addresses/state.js';
import type { EntryPointSummary } from '../reconcilers/status/entry-points/report.js';
import { summarizeEntryPoints } from '../reconcilers/status/entry-points/report.js';
import { readEntryPoints } from '../reconcilers/status/entry-points/stored.js';
import { HEALTH_LEASE, readHealthState } from '../reconcilers/status/health/state.js';
import { readApprovals } from '../store/approvals.js';
import type { LeaseState } from '../store/overview.js';
import { readLeases, readOpenFindings } from '../store/overview.js';
import type { Table } from '../store/table.js';
import { clusterPartition } from '../store/table.js';
import type { Message } from '../util/message.js';
import { iso } from '../util/time.js';

export interface ClusterStatus {
  cluster: string;
  arn: string;
  fleet?: string;
  modes: { status: Mode; heal: Mode; cleanup: Mode };
  leases: LeaseState[];
  /** `lastAnswered` is the send time of the latest answered probe. */
  probes: { controller: string; lastAnswered?: string; whyNotSent?: Message }[];
  /** This and `entryPoints` are as the last status run saw them. */
  gatewayClasses: GatewayClassSummary[];
  entryPoints: EntryPointSummary[];
  findings: TrackedFinding[];
  /** The unexpired approvals that cleanup has not yet carried out or found lapsed. */
  approvals: { stack: string; by: string; at: string }[];
}

export async function readStatus(store: Table, config: ClusterConfig, now: number): Promise<ClusterStatus> {
  const pk = clusterPartition(clusterKeyOf(config));
  const findings = await readOpenFindings(store, pk, now);
  const { classes: lastServed, controllers, gatewayClasses = [] } = await readHealthState(store, clusterKeyOf(config));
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
  const entryPoints =
    config.status.mode === 'off' ? [] : summarizeEntryPoints(await readEntryPoints(store, clusterKeyOf(config)));
  // Only a cleanup run removes an expired approval, and cleanup may be off or failing.
  const stored = await readApprovals(store, clusterKeyOf(config));
  const approvals = [...stored.values()].filter((approval) => !hasExpired(approval, now));
  const modes = { status: config.status.mode, heal: config.heal.mode, cleanup: config.cleanup.mode };
  return {
    cluster: config.id,
    arn: config.arn,
    fleet: config.fleet,
    modes,
    leases,
    probes,
    gatewayClasses,
    entryPoints,
    findings,
    approvals: approvals.map(({ candidate, by, at }) => ({ stack: candidate, by, at: iso(at) })),
  };
}
