import pMap from 'p-map';
import { ClusterNotFoundError } from '../../aws/errors.js';
import type { ClusterConfig } from '../../config/model.js';
import { TIMING } from '../../config/timing.js';
import type { ControllerScope } from '../../controllers/scope.js';
import { LBC_SCOPE } from '../../controllers/scope.js';
import type { Finding } from '../../findings/model.js';
import type { Action, RunReport } from '../../findings/run-report.js';
import type { LeasedState } from '../../store/leased-state.js';
import { readRecord } from '../../store/records.js';
import { present } from '../../util/collections.js';
import { Deadline, OutOfTimeError } from '../../util/deadline.js';
import { EventRecorder } from '../event-recorder.js';
import type { RunResult } from '../finish-run.js';
import { completeResult, finishRun, unfinishedResult } from '../finish-run.js';
import { checkHealth } from '../health/check.js';
import { Healer } from '../health/healing/healer.js';
import { unlessForbidden } from '../health/known-installs.js';
import type { HealthState } from '../health/state.js';
import { readHealthState } from '../health/state.js';
import type { ClusterAccess, Job, KubeAccess, Platform } from '../platform.js';
import { applyRepairs } from './apply.js';
import { describeUnrepaired } from './findings.js';
import { StatusLeases } from './leases.js';
import type { Repair } from './model.js';
import type { SharedReads } from './observe.js';
import { openSharedReads } from './observe.js';
import type { ScopePlan } from './scopes.js';
import { observationsOf, planScopes, scopesOf } from './scopes.js';
import type { ScopeState } from './state.js';
import { SCOPE_FORMAT } from './state.js';

/** One status run under its leases, and what it has gathered so far. */
interface StatusRun {
  platform: Platform;
  config: ClusterConfig;
  leases: StatusLeases;
  actions: Action[];
  events: EventRecorder;
  plans: Map<ControllerScope, ScopePlan>;
  /** The UIDs of the objects whose status it has written. */
  repaired: Set<string>;
}

/** For a scope that is not looked after: forgets its state and closes its findings. */
function resetScope(leased: LeasedState<ScopeState>): RunResult {
  leased.state = { ...SCOPE_FORMAT.schema.parse({}), classes: leased.state.classes };
  return completeResult(leased, []);
}

function resetAll({ leases }: StatusRun): RunResult[] {
  const { scopes, health } = leases;
  leases.noteClasses([]);
  // The limits on remedies outlast a switch to off and back.
  if (health) health.state = { controllers: {}, healing: health.state.healing };
  return [...[...scopes.values()].map(resetScope), ...present([health && completeResult(health, [])])];
}

async function repairScope(
  run: StatusRun,
  { forbidden }: SharedReads,
  { kubeGate }: KubeAccess,
  [scope, leased]: [ControllerScope, LeasedState<ScopeState>],
  planScope: () => Promise<ScopePlan>,
): Promise<RunResult> {
  const {
    config,
    platform: { clock },
  } = run;
  const { mode } = config.status;
  let findings: Finding[] = [];
  try {
    const plan = await planScope();
    run.plans.set(scope, plan);
    leased.state = plan.state;
    findings = plan.findings;
    if (mode === 'enforce') {
      const context = {
        ...run,
        writer: kubeGate.open({ lease: leased.lease, mode, approved: false }),
        clock,
        findings,
      };
      const ofKind = (kind: string): Repair[] => plan.repairs.filter(({ object }) => object.kind === kind);
      await applyRepairs(context, ofKind('Ingress'));
      await unlessForbidden(forbidden, applyRepairs(context, ofKind('Service')));
    } else for (const repair of plan.repairs) findings.push(describeUnrepaired(repair));
    if (!plan.complete) throw new OutOfTimeError();
    return completeResult(leased, findings);
  } catch (error) {
    return unfinishedResult(error, { leased, config, subject: { type: 'controller-run', name: scope }, findings });
  }
}

async function judgeAndHeal(
  { config, leases, events, actions, plans, repaired }: StatusRun,
  reads: SharedReads,
  { kubeGate: gate }: KubeAccess,
  leased: LeasedState<HealthState>,
): Promise<RunResult> {
  const healer = new Healer({ reads, leased, gate, events, actions, runId: leases.runId });
  const changes = healer.unsavedChanges;
  const findings: Finding[] = [];
  try {
    const check = await checkHealth(reads, leased.state.controllers, observationsOf(reads.map, plans, repaired));
    leased.state = { ...leased.state, controllers: check.controllers };
    findings.push(...check.findings);
    for (const judgement of check.judgements) findings.push(...(await healer.treat(judgement)));
    return { ...completeResult(leased, findings), covers: check.covers, changes };
  } catch (error) {
    return {
      ...unfinishedResult(error, { leased, config, subject: { type: 'run', name: 'health' }, findings }),
      changes,
    };
  }
}

async function repairAndJudge(run: StatusRun, access: ClusterAccess): Promise<RunResult[]> {
  const {
    config,
    leases,
    platform: { clock, table },
  } = run;
  const { cloud } = access;
  const cluster = await cloud.cluster(config.name);
  if (!cluster) {
    const record = await readRecord(table, config.arn, clock.now());
    if (record && config.cleanup.afterClusterDeletion) return resetAll(run);
    throw new ClusterNotFoundError(config.arn, record?.vpcId);
  }
  const apiServer = access.connectKube(cluster);
  const healthState = leases.health?.state ?? (await readHealthState(table, config.arn));
  const connected = { config, cluster, cloud, kube: apiServer.kube, clock, looksOnce: false };
  const shared = await openSharedReads(connected, healthState.installs, (installs) =>
    Object.assign(healthState, { installs }),
  );
  const scopes = scopesOf(shared.map);
  await leases.acquireScopes(scopes);
  leases.noteClasses([...shared.map.classes.keys()]);

  const current = [...leases.scopes].filter(([scope]) => scopes.includes(scope));
  const planners = await planScopes(shared, new Map(current.map(([scope, { state }]) => [scope, state])));
  const results = await pMap(leases.scopes, (held) => {
    const planScope = planners.get(held[0]);
    return planScope ? repairScope(run, shared, apiServer, held, planScope) : resetScope(held[1]);
  });
  return leases.health ? [...results, await judgeAndHeal(run, shared, apiServer, leases.health)] : results;
}

/** When the cluster fails as a whole, one finding says so, not one for each class. */
function failedResults({ config, leases, platform }: StatusRun, error: unknown): RunResult[] {
  if (leases.health) leases.health.state.failedAt = platform.clock.now();
  const failed = (leased: RunResult['leased']): RunResult =>
    unfinishedResult(error, { leased, config, subject: { type: 'run', name: 'status' }, findings: [] });
  const silent = (leased: RunResult['leased']): RunResult => ({ ...failed(leased), findings: [], covers: () => false });
  const { classes, discover } = config.status;
  leases.noteClasses(Object.keys(classes));
  const ofScopes = [...leases.scopes].map(([scope, leased]) => {
    if (scope === LBC_SCOPE) return failed(leased);
    return discover || Object.hasOwn(classes, scope) ? silent(leased) : resetScope(leased);
  });
  return [...ofScopes, ...present([leases.health && silent(leases.health)])];
}

/** One status run for one cluster: lease, observe, plan, apply, judge and heal the controllers, report. */
export async function reconcileStatus(platform: Platform, { config }: Job): Promise<RunReport> {
  const deadline = new Deadline(platform.clock, TIMING.status, platform.interrupt);
  const leases = new StatusLeases(platform, config, deadline);
  await leases.acquireKnown();
  const events = new EventRecorder(platform.clock);
  const run: StatusRun = { platform, config, leases, events, actions: [], plans: new Map(), repaired: new Set() };
  let results: RunResult[];
  const access = platform.access(config, deadline);
  try {
    results =
      config.status.mode === 'off' || leases.scopes.size === 0 ? resetAll(run) : await repairAndJudge(run, access);
  } catch (error) {
    results = failedResults(run, error);
  } finally {
    access.close();
  }
  return finishRun(platform, { cluster: config.id, reconciler: 'status' }, results, run.actions);
}
