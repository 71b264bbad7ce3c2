import { ClusterNotFoundError } from '../../aws/errors.js';
import type { ClusterConfig } from '../../config/model.js';
import type { ClassSummary } from '../../controllers/discovery/class-summary.js';
import { summarizeClasses } from '../../controllers/discovery/class-summary.js';
import type { Finding } from '../../findings/model.js';
import { describeForbidden } from '../../findings/permissions.js';
import { readState, stateKey } from '../../store/leased-state.js';
import { PauseWatch } from '../../store/pauses.js';
import type { Table } from '../../store/table.js';
import { clusterPartition } from '../../store/table.js';
import type { Clock } from '../../util/time.js';
import type { ClusterAccess } from '../run/platform.js';
import type { PlannedScope, Repair, StatusObject } from './addresses/model.js';
import { listIngresses, observeScope } from './addresses/observe.js';
import { planStatus } from './addresses/planner.js';
import { describePlan, isWaiting } from './addresses/report.js';
import { scopeStateSchema, statusLeaseName } from './addresses/state.js';
import { openClusterReads } from './cluster-reads.js';
import { wordingOf } from './heal.js';
import { planRemedy } from './healing/observe.js';
import { healingKeyOf } from './healing/plan.js';
import type { Remedy } from './healing/remedy.js';
import { isRemedy } from './healing/remedy.js';
import { findingsWithHealing } from './healing/report.js';
import { checkHealth, withoutSymptoms } from './health/check.js';
import type { HealthState } from './health/state.js';
import { HEALTH_LEASE, healthStateSchema } from './health/state.js';

/** What a status run would do and report. */
export interface StatusPreview {
  repairs: Repair[];
  /** Their controllers still have time to write the address. */
  waiting: StatusObject[];
  /** Those that would be applied in enforce mode. */
  remedies: Remedy[];
  findings: Finding[];
  classes: ClassSummary[];
  whyPaused?: string;
}

/** For a run or a command that does not hold the health lease. */
export const readHealthState = (table: Table | undefined, arn: string): Promise<HealthState> =>
  readState(table, stateKey(clusterPartition(arn), HEALTH_LEASE), healthStateSchema);

/** Observes and plans as a status run would, for the commands. It takes no lease. Without a table it starts as a first run would. */
export async function previewStatus(
  config: ClusterConfig,
  access: ClusterAccess,
  { clock, table }: { clock: Clock; table?: Table },
): Promise<StatusPreview> {
  const cluster = await access.cloud.cluster(config.name);
  if (!cluster) throw new ClusterNotFoundError(config.arn);
  const { kube } = access.connectKube(cluster);
  const state = await readHealthState(table, config.arn);
  const clusterReads = await openClusterReads(
    { config, vpcId: cluster.vpcId, kube, clock, looksOnce: !table },
    { outage: state.outage, installs: state.installs && { ...state.installs, readAt: 0 } },
  );

  const statusReads = await listIngresses(clusterReads, access.cloud);
  const planned: PlannedScope[] = [];
  for (const scope of clusterReads.map.scopes) {
    const before = await readState(
      table,
      stateKey(clusterPartition(config.arn), statusLeaseName(scope)),
      scopeStateSchema,
    );
    const input = await observeScope(statusReads, scope, before);
    planned.push({ input, plan: planStatus(input), done: [] });
  }

  const check = await checkHealth(statusReads, state, planned);
  const pause = await new PauseWatch({ table, clock }, config).refresh();
  const findings = [
    ...withoutSymptoms(
      planned.flatMap(({ plan, input }) => describePlan(plan, input)),
      check,
    ),
    ...check.findings,
    ...describeForbidden([...clusterReads.forbidden], config),
  ];
  const remedies: Remedy[] = [];
  for (const diagnosis of check.diagnoses) {
    const choice = await planRemedy(clusterReads, diagnosis, state, pause);
    if (choice && isRemedy(choice)) remedies.push(choice);
    const record = state.healing[healingKeyOf(diagnosis.controller)];
    findings.push(...findingsWithHealing(diagnosis, choice, record, wordingOf(clusterReads, planned)));
  }
  return {
    findings,
    remedies,
    classes: summarizeClasses(clusterReads.map, statusReads.all),
    whyPaused: pause.why,
    repairs: planned.flatMap(({ plan }) => plan.repairs),
    waiting: planned.flatMap(({ plan, input }) =>
      plan.outcomes.filter((outcome) => isWaiting(outcome, input)).map(({ object }) => object),
    ),
  };
}
