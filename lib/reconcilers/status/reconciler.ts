import pMap from 'p-map';
import { ClusterNotFoundError } from '../../aws/errors.js';
import type { ClusterConfig } from '../../config/model.js';
import { TIMING } from '../../config/timing.js';
import type { ControllerScope } from '../../controllers/scope.js';
import { LBC_SCOPE, scopesOf } from '../../controllers/scope.js';
import type { Finding } from '../../findings/model.js';
import type { Action, RunReport } from '../../findings/run-report.js';
import { LeasedState } from '../../store/leased-state.js';
import { readRecord } from '../../store/records.js';
import { clusterPartition } from '../../store/table.js';
import { unique } from '../../util/collections.js';
import { Deadline, OutOfTimeError } from '../../util/deadline.js';
import { EventRecorder } from '../event-recorder.js';
import type { RunResult } from '../finish-run.js';
import { completeResult, finishRun, unfinishedResult } from '../finish-run.js';
import type { ClusterAccess, Job, Platform } from '../platform.js';
import { applyRepairs } from './apply.js';
import { describeUnrepaired } from './findings.js';
import { sharedReads } from './observe.js';
import { planScopes } from './scopes.js';
import type { ScopeState } from './state.js';
import { SCOPE_FORMAT, statusLeaseName } from './state.js';

type LeasedScopes = Map<ControllerScope, LeasedState<ScopeState>>;

/** For a scope that is not looked after: forgets its state and closes its findings. */
function resetScope(leased: LeasedState<ScopeState>): RunResult {
  leased.state = { ...SCOPE_FORMAT.schema.parse({}), classes: leased.state.classes };
  return completeResult(leased, []);
}

/** Takes the lease of every scope that is free, and of every scope whose class has just left the config. */
async function leaseScopes(platform: Platform, config: ClusterConfig, deadline: Deadline): Promise<LeasedScopes> {
  const scopes: LeasedScopes = new Map();
  const runId = platform.newRunId();
  const acquire = async (scope: ControllerScope): Promise<void> => {
    const leased = await LeasedState.acquire(platform, {
      pk: clusterPartition(config.arn),
      name: statusLeaseName(scope),
      runId,
      deadline,
      format: SCOPE_FORMAT,
    });
    if (leased) scopes.set(scope, leased);
  };
  try {
    await acquire(LBC_SCOPE);
    const classes = Object.keys(config.status.classes);
    const state = scopes.get(LBC_SCOPE)?.state;
    await pMap(unique([...classes, ...(state?.classes ?? [])]), acquire, { stopOnError: false });
    if (state) state.classes = classes;
    return scopes;
  } catch (error) {
    await pMap(scopes.values(), ({ lease }) => lease.release());
    throw error instanceof AggregateError ? error.errors[0] : error;
  }
}

async function repairScopes(
  { clock, table }: Platform,
  config: ClusterConfig,
  access: ClusterAccess,
  scopes: LeasedScopes,
  actions: Action[],
): Promise<RunResult[]> {
  const { mode } = config.status;
  const cluster = await access.cloud.cluster(config.name);
  if (!cluster) {
    const expected = config.cleanup.afterClusterDeletion && (await readRecord(table, config.arn, clock.now()));
    if (expected) return [...scopes.values()].map(resetScope);
    throw new ClusterNotFoundError(config.arn);
  }
  const { kube, kubeGate } = access.connectKube(cluster);
  const events = new EventRecorder(clock);
  const configured = [...scopes].filter(([scope]) => scopesOf(config.status).includes(scope));
  const plans = await planScopes(
    sharedReads(config, cluster, access.cloud, kube, clock),
    new Map(configured.map(([scope, leased]) => [scope, leased.state])),
  );

  return pMap(scopes, async ([scope, leased]): Promise<RunResult> => {
    let findings: Finding[] = [];
    try {
      const plan = await plans.get(scope)?.();
      if (!plan) return resetScope(leased);
      leased.state = plan.state;
      findings = plan.findings;
      if (mode === 'enforce') {
        const writer = kubeGate.open({ lease: leased.lease, mode, approved: false });
        await applyRepairs({ writer, events, clock, actions, findings }, plan.repairs);
      } else for (const repair of plan.repairs) findings.push(describeUnrepaired(repair));
      if (!plan.complete) throw new OutOfTimeError();
      return {
        ...completeResult(leased, findings),
        covers: ({ subject }) => plan.diagnosed || subject.type !== 'controller',
      };
    } catch (error) {
      return unfinishedResult(error, { leased, config, subject: { type: 'controller-run', name: scope }, findings });
    }
  });
}

/** One status run for one cluster: lease, observe, plan, apply, report. */
export async function reconcileStatus(platform: Platform, { config }: Job): Promise<RunReport> {
  const deadline = new Deadline(platform.clock, TIMING.status, platform.interrupt);
  const scopes = await leaseScopes(platform, config, deadline);
  const actions: Action[] = [];
  let results: RunResult[];
  const access = platform.access(config, deadline);
  try {
    results =
      config.status.mode === 'off' || scopes.size === 0
        ? [...scopes.values()].map(resetScope)
        : await repairScopes(platform, config, access, scopes, actions);
  } catch (error) {
    // The cluster failed as a whole. One finding says so, not one for each class.
    results = [...scopes].map(([scope, leased]) => {
      const result = unfinishedResult(error, {
        leased,
        config,
        subject: { type: 'run', name: 'status' },
        findings: [],
      });
      return scope === LBC_SCOPE ? result : { ...result, findings: [], covers: () => false };
    });
  } finally {
    access.close();
  }
  return finishRun(platform, { cluster: config.id, reconciler: 'status' }, results, actions);
}
