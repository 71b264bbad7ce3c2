import pMap from 'p-map';
import { scopesOf } from '../../controllers/scope.js';
import { CLEANUP_SLOT } from '../../reconcilers/cleanup/reconciler.js';
import { statusSlotName } from '../../reconcilers/status/reconciler.js';
import { describeInvalid } from '../../runtime/jobs.js';
import type { LeaseState } from '../../store/overview.js';
import { readLeases, readOpenFindings } from '../../store/overview.js';
import { clusterPartition } from '../../store/table.js';
import { formatDuration } from '../../util/time.js';
import { openContext, select } from '../context.js';
import type { Call } from '../options.js';
import { findingLines } from '../render.js';
import type { Line, Result } from '../terminal.js';
import { table } from '../terminal.js';

export async function status(call: Call): Promise<Result> {
  const context = await openContext(call);
  const { platform } = context;
  const { jobs, invalid } = select(call, context);
  const now = platform.clock.now();
  const clusters = await pMap(
    jobs,
    async ({ config }) => {
      const pk = clusterPartition(config.arn);
      const findings = await readOpenFindings(platform.table, pk);
      const leases = await readLeases(
        platform.table,
        pk,
        [...scopesOf(config.status).map(statusSlotName), CLEANUP_SLOT],
        now,
      );
      return {
        cluster: config.id,
        arn: config.arn,
        modes: { status: config.status.mode, cleanup: config.cleanup.mode },
        leases,
        findings,
      };
    },
    { concurrency: 8 },
  );
  const age = ({ lastCompleteRun }: LeaseState): string =>
    lastCompleteRun ? `${formatDuration(now - Date.parse(lastCompleteRun))} ago` : 'never';
  const rows = clusters.flatMap(({ cluster, modes, leases }) =>
    leases.map((lease) => [
      cluster,
      lease.name,
      lease.name === CLEANUP_SLOT ? modes.cleanup : modes.status,
      age(lease),
      lease.heldBy ?? 'free',
    ]),
  );
  const bad = describeInvalid({ clusters: [], invalid });
  const open = clusters
    .filter(({ findings }) => findings.length > 0)
    .flatMap(({ cluster, findings }): Line[] => [
      '',
      [['bold', cluster]],
      ...findings.flatMap((finding) =>
        findingLines({ ...finding, summary: `${finding.summary} (since ${finding.since})` }),
      ),
    ]);
  return {
    json: { clusters, invalid: bad },
    lines: [
      ...table([['CLUSTER', 'RECONCILER', 'MODE', 'LAST COMPLETE RUN', 'LEASE'], ...rows]),
      ...open,
      ...bad.flatMap(findingLines),
      ...(open.length + bad.length === 0 ? ['', 'No open findings.'] : []),
    ],
  };
}
