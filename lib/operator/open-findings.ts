import pMap from 'p-map';
import { clusterKeyOf } from '../config/incarnation.js';
import type { ReportedFinding } from '../findings/model.js';
import { PARAMETERS } from '../runtime/fleet-findings.js';
import { jobsOf } from '../runtime/jobs.js';
import { readOpenFindings } from '../store/overview.js';
import { clusterPartition } from '../store/table.js';
import type { WardenSession } from './caller.js';
import { parameterFindings } from './clusters/select.js';
import { readPauseFindings } from './pause.js';

/** Returns the open finding with this id. An id does not reveal its cluster, so every cluster's findings are searched. */
export async function findOpenFinding(
  warden: WardenSession,
  id: string,
): Promise<(ReportedFinding & { cluster: string }) | undefined> {
  const { fleet, records, platform } = warden;
  const partitions = jobsOf(fleet, records).map(({ config }) => clusterPartition(clusterKeyOf(config)));
  const hasId = (finding: ReportedFinding): boolean => finding.id === id;
  const stored = await pMap(
    partitions,
    async (pk) => (await readOpenFindings(platform.table, pk, platform.clock.now())).filter(hasId),
    {
      concurrency: 8,
    },
  );
  const fleetFindings = [...parameterFindings({ prefix: '' }, warden), ...(await readPauseFindings(warden))];
  return [...stored.flat(), ...fleetFindings.filter(hasId).map((finding) => ({ ...finding, cluster: PARAMETERS }))][0];
}
