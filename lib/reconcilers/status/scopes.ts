import type { ControllerScope } from '../../controllers/scope.js';
import { classConfigOf } from '../../controllers/scope.js';
import { checkHealth } from '../health/check.js';
import { isExpired } from '../health/history.js';
import type { LeaseReading } from '../health/observe.js';
import { readLease } from '../health/observe.js';
import type { SharedReads } from './observe.js';
import { distribute } from './observe.js';
import type { StatusPlan } from './planner.js';
import { StatusPlanner } from './planner.js';
import type { ScopeState } from './state.js';

/** One scope's repairs, with the diagnosis of its controller. */
export interface ScopePlan extends Pick<StatusPlan, 'repairs' | 'waiting' | 'findings' | 'complete'> {
  state: ScopeState;
  /** False when the controller's health could not be judged. Its findings then stay as they are. */
  diagnosed: boolean;
}

async function planScope(
  { kube, config, clock }: SharedReads,
  scope: ControllerScope,
  planner: StatusPlanner,
  before: ScopeState,
): Promise<ScopePlan> {
  const tally = await planner.tallied();
  const classConfig = classConfigOf(config.status, scope);
  // A cluster that does not use LBC is not asked for its Lease.
  const inUse = classConfig || tally.ingressCount > 0 || before.history.symptom;
  const reading: LeaseReading = inUse ? await readLease(kube, classConfig) : {};
  const now = clock.now();
  const { drift, neglected, ...plan } = await planner.plan({ leaderless: isExpired(reading.lease, now), now });
  const health = await checkHealth(
    kube,
    { scope, config: config.status, history: before.history, reading, service: planner.service, now },
    { ...tally, neglected: [...neglected, ...tally.stuck] },
  );
  return {
    ...plan,
    findings: [...plan.findings, ...(health.findings ?? [])],
    state: { ...before, drift, history: health.history },
    diagnosed: health.findings !== undefined,
  };
}

/** Lists the Ingresses once for all these scopes. A failed listing throws; after that, each plan succeeds or fails alone. */
export async function planScopes(
  shared: SharedReads,
  states: Map<ControllerScope, ScopeState>,
): Promise<Map<ControllerScope, () => Promise<ScopePlan>>> {
  const scopes = new Map(
    [...states].map(([scope, state]) => [scope, { state, planner: new StatusPlanner(shared, scope, state.drift) }]),
  );
  await distribute(shared, (scope, page) => scopes.get(scope)?.planner.addPage(page));
  return new Map(
    [...scopes].map(([scope, { planner, state }]) => [scope, () => planScope(shared, scope, planner, state)]),
  );
}
