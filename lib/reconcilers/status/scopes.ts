import type { ControllerMap } from '../../controllers/controller-map.js';
import type { ControllerScope } from '../../controllers/scope.js';
import { LBC_SCOPE } from '../../controllers/scope.js';
import type { Service } from '../../kube/model.js';
import { idOf } from '../../kube/model.js';
import type { StatusObservations } from '../health/check.js';
import { AlbSources } from './alb-sources.js';
import { ClassSources } from './class-sources.js';
import type { StatusPlan } from './model.js';
import type { SharedReads } from './observe.js';
import { distribute } from './observe.js';
import { StatusPlanner } from './planner.js';
import { planServices } from './services.js';
import type { ScopeState } from './state.js';

/** The plan for one scope, and the state that it leaves. */
export interface ScopePlan extends Omit<StatusPlan, 'drift'> {
  state: ScopeState;
  /** The Services whose addresses it publishes. */
  services: Service[];
}

async function planLbcScope(
  shared: SharedReads,
  planner: StatusPlanner,
  { seen }: AlbSources,
  before: ScopeState,
): Promise<ScopePlan> {
  const [ingresses, services] = await Promise.all([planner.plan(), planServices(shared, before.services ?? {})]);
  return {
    repairs: [...ingresses.repairs, ...services.repairs],
    waiting: ingresses.waiting,
    findings: [...ingresses.findings, ...services.findings],
    observed: [...ingresses.observed, ...services.observed],
    complete: ingresses.complete,
    state: { ...before, drift: ingresses.drift, services: services.drift, albs: Object.fromEntries(seen) },
    services: [],
  };
}

function startScope(
  shared: SharedReads,
  scope: ControllerScope,
  before: ScopeState,
): { planner: StatusPlanner; plan(): Promise<ScopePlan> } {
  if (scope === LBC_SCOPE) {
    const albSources = new AlbSources(shared, before.albs);
    const planner = new StatusPlanner(shared, albSources, before.drift);
    return { planner, plan: () => planLbcScope(shared, planner, albSources, before) };
  }
  const sources = new ClassSources(shared, scope);
  const planner = new StatusPlanner(shared, sources, before.drift);
  async function plan(): Promise<ScopePlan> {
    const { drift, ...planned } = await planner.plan();
    return { ...planned, state: { ...before, drift }, services: [...sources.services.values()] };
  }
  return { planner, plan };
}

export const scopesOf = (map: ControllerMap): ControllerScope[] => [LBC_SCOPE, ...map.classes.keys()];

/** Lists the Ingresses once for all these scopes. A failed listing throws; after that, each plan succeeds or fails alone. */
export async function planScopes(
  shared: SharedReads,
  states: Map<ControllerScope, ScopeState>,
): Promise<Map<ControllerScope, () => Promise<ScopePlan>>> {
  const scopes = new Map([...states].map(([scope, state]) => [scope, startScope(shared, scope, state)]));
  await distribute(shared, (scope, page) => scopes.get(scope)?.planner.addPage(page));
  return new Map([...scopes].map(([scope, { plan }]) => [scope, plan]));
}

/** What the health check is told of a run's plans. */
export function observationsOf(
  map: ControllerMap,
  plans: Map<ControllerScope, ScopePlan>,
  repaired: ReadonlySet<string>,
): StatusObservations {
  const all = [...plans.values()];
  return {
    objects: all.flatMap(({ observed }) => observed),
    repaired,
    services: new Map(all.flatMap(({ services }) => services).map((service) => [idOf(service), service])),
    unseenScopes: scopesOf(map).filter((scope) => !plans.has(scope)),
  };
}
