import type { ControllerScope } from '../../../controllers/discovery/scope.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import { objectSubject, subjectKey } from '../../../findings/subject.js';
import type { LeasedState } from '../../../store/leased-state.js';
import type { Change } from '../../../store/table.js';
import { OutOfTimeError } from '../../../util/deadline.js';
import { listSome } from '../../../util/text.js';
import { SECOND } from '../../../util/time.js';
import type { RunResult } from '../../run/finish-run.js';
import { completeResult, unfinishedResult } from '../../run/finish-run.js';
import type { KubeAccess } from '../../run/platform.js';
import type { StatusRun } from '../run.js';
import type { AppliedRepairs } from './apply.js';
import { actionOf, applyRepairs } from './apply.js';
import type { PlannedScope, StatusPlan } from './model.js';
import type { StatusReads } from './observe.js';
import { observeScope } from './observe.js';
import { planStatus } from './planner.js';
import { scopeFindings } from './report.js';
import type { ScopeState } from './state.js';

/** How long a pause check is cached. A run can write thousands of statuses, too many to reread the pauses for each. */
const PAUSE_MAX_AGE = 2 * SECOND;

const MOST_JOURNALLED = 50;

/** Applies the plan's repairs. In observe mode or during a pause, each repair becomes a finding instead. */
async function applyIfAllowed(
  { job, config, pause, events, plannedChanges, platform: { clock } }: StatusRun,
  { clusterReads: { failedCalls } }: StatusReads,
  { kubeGate }: KubeAccess,
  { lease }: LeasedState<ScopeState>,
  plan: StatusPlan,
): Promise<AppliedRepairs> {
  const { mode } = config.status;
  const mayWrite = mode === 'enforce' && plan.repairs.length > 0;
  const whyPaused = mayWrite ? (await pause.refresh(PAUSE_MAX_AGE)).why : undefined;
  const unwritten = { state: plan.state, done: [], errors: [], findings: [] };
  if (!mayWrite || whyPaused)
    return {
      ...unwritten,
      findings: plan.repairs.map((repair) =>
        findingOf('status-drift', { ...repair, whyPaused, inScan: job.isSinglePass }),
      ),
    };
  if (kubeGate.isClosed) {
    for (const repair of plan.repairs) plannedChanges.push({ ...actionOf(repair), type: 'repair-status' });
    return unwritten;
  }
  const writer = kubeGate.open({ lease, pause, pauseMaxAge: PAUSE_MAX_AGE, mode, approved: false });
  return applyRepairs({ writer, events, clock, failedCalls }, plan);
}

/** Observes, plans and applies one scope. A failure ends only this scope's work. */
export async function repairScope(
  run: StatusRun,
  statusReads: StatusReads,
  apiServer: KubeAccess,
  [scope, leased]: [ControllerScope, LeasedState<ScopeState>],
): Promise<{ result: RunResult; planned?: PlannedScope }> {
  const work = { leased, config: run.config, subject: { type: 'controller-run', name: scope } } as const;
  try {
    const input = await observeScope(statusReads, scope, leased.state);
    const plan = planStatus(input);
    const {
      state,
      done,
      errors,
      findings: writeFindings,
    } = await applyIfAllowed(run, statusReads, apiServer, leased, plan);

    leased.state = state;
    for (const repair of done) run.actions.push(actionOf(repair));
    if (plan.outcomes.some(({ verdict }) => verdict.type === 'unread')) errors.push(new OutOfTimeError());
    const findings = [...scopeFindings(plan, input), ...writeFindings];
    const result =
      errors.length > 0
        ? unfinishedResult(errors[0], { ...work, findings })
        : completeResult(leased, findings, input.hasUnreadInput ? ['access'] : ['access', 'addresses']);
    const repaired = new Set(done.map(({ object }) => subjectKey(objectSubject(object))));
    const endingOf: RunResult['endingOf'] = ({ subject }) =>
      repaired.has(subjectKey(subject)) ? 'repaired' : undefined;
    const covers: RunResult['covers'] = (finding) =>
      result.covers(finding) && (finding.subject.type !== 'Gateway' || input.gateways !== undefined);
    return { result: { ...result, covers, endingOf }, planned: { input, plan, done } };
  } catch (error) {
    return { result: unfinishedResult(error, { ...work, findings: [] }) };
  }
}

/** Returns a single journal entry for all of a run's repairs. */
export function journalRepairs({ actions, journal }: StatusRun): Change[] {
  const repairs = actions.filter(({ type }) => type === 'repaired-status');
  if (repairs.length === 0) return [];
  const named = repairs.slice(0, MOST_JOURNALLED);
  return journal.entry({
    event: 'repaired',
    subject: { type: 'statuses', name: listSome(repairs.map(({ object }) => object)) },
    decidedBy: 'the rule: lasting drift',
    count: repairs.length,
    resources: named.map(({ object }) => object),
    evidence: named.map(({ object, detail }) => `${object}: ${detail}`),
  });
}
