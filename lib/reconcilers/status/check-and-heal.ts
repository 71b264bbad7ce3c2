import { TIMING } from '../../config/timing.js';
import { summarizeGatewayClasses } from '../../controllers/discovery/gateways.js';
import type { Finding } from '../../findings/catalogue/index.js';
import { entryOf } from '../../findings/catalogue/index.js';
import type { Ending } from '../../findings/model.js';
import { impactOf, isAbout } from '../../findings/model.js';
import type { KubeWriter } from '../../kube/clients.js';
import { FailedCalls } from '../../kube/failed-calls.js';
import { isRouteProbe, listProbes } from '../../kube/gateway-api.js';
import type { LeasedState } from '../../store/leased-state.js';
import type { Change } from '../../store/table.js';
import { failedCallFindings } from '../run/failures.js';
import type { RunResult } from '../run/finish-run.js';
import { completeResult, unfinishedResult } from '../run/finish-run.js';
import type { KubeAccess } from '../run/platform.js';
import type { PlannedScope } from './addresses/model.js';
import type { StatusReads } from './addresses/observe.js';
import type { ClusterReads } from './cluster-reads.js';
import { checkEntryPoints } from './entry-points/check.js';
import type { StoredEntryPoints } from './entry-points/stored.js';
import { Healer } from './healing/healer.js';
import type { HealthCheck } from './health/check.js';
import { checkHealth } from './health/check.js';
import type { ReportContext } from './health/report.js';
import type { HealthState } from './health/state.js';
import { remembersProbes } from './health/state.js';
import { suppressPagesDuringTeardown } from './health/teardown.js';
import { checkWebhooks } from './health/webhooks.js';
import { ownProbes } from './probes/names.js';
import { forgetSkippedProbes, markProbesSkipped, probeControllers, removeProbes } from './probes/prober.js';
import type { StatusRun } from './run.js';

const reportContextOf = ({ config, clock }: ClusterReads, planned: PlannedScope[]): ReportContext => ({
  config,
  services: new Map(planned.flatMap(({ input }) => [...input.services])),
  now: clock.now(),
});

/** Setting `probe.every` authorises probes, so they pass the write gate in any mode, as an approved write does. */
const probeWriterFor = (
  { pause }: StatusRun,
  { kubeGate }: KubeAccess,
  { lease }: LeasedState<HealthState>,
): KubeWriter => kubeGate.open({ lease, pause, mode: 'observe', approved: true });

/** Removes the probes left in a cluster after `status.mode` was switched off. */
export async function removeAllProbes(
  run: StatusRun,
  apiServer: KubeAccess,
  leased: LeasedState<HealthState>,
): Promise<void> {
  const probes = await listProbes(apiServer.kube);
  await removeProbes(
    probeWriterFor(run, apiServer, leased),
    ownProbes(probes, run.platform.table, { hasBeenProbing: remembersProbes(leased.state) }),
    {
      failedCalls: new FailedCalls(),
      clock: run.platform.clock,
    },
  );
}

/** Returns what this run has learnt of Gateway API. What is unread is left out, so the stored value stands. */
async function gatewayStateOf(reads: ClusterReads): Promise<Pick<HealthState, 'gatewayClasses' | 'hasReadRoutes'>> {
  const [{ value: api }, { value: routes }] = [await reads.gatewayApi(), await reads.routes()];
  if (!api) return {};
  const summaries = summarizeGatewayClasses({ classes: api.classes, gateways: api.all, routes }, reads.map);
  return {
    gatewayClasses: summaries.length > 0 ? summaries : undefined,
    ...(routes && api.all.length > 0 && { hasReadRoutes: true }),
  };
}

/**
 * Checks the entry points, diagnoses the controllers from the scopes' outcomes, applies the remedies that are allowed,
 * and sends the next probes.
 */
export async function checkAndHeal(
  run: StatusRun,
  apiServer: KubeAccess,
  leased: LeasedState<HealthState>,
  {
    statusReads,
    scopes: planned,
    entryPoints: stored,
  }: { statusReads: StatusReads; scopes: PlannedScope[]; entryPoints: StoredEntryPoints },
): Promise<RunResult & Pick<HealthCheck, 'explained'>> {
  const { config, pause } = run;
  const { clusterReads } = statusReads;

  const healer = new Healer({
    ...run,
    reads: clusterReads,
    leased,
    gate: apiServer.kubeGate,
    reportContext: reportContextOf(clusterReads, planned),
  });
  const changes: Change[] = [];
  const findings: Finding[] = [];
  try {
    const entryPoints = await checkEntryPoints(statusReads, planned, stored);
    run.checkedEntryPoints = entryPoints.entryPoints;
    findings.push(...entryPoints.findings);
    changes.push(...entryPoints.changes);

    // Observe and diagnose.
    const { value: routes = [] } = await clusterReads.routes();
    const probes = ownProbes([...statusReads.probes, ...routes.filter(isRouteProbe)], clusterReads.table, {
      hasBeenProbing: remembersProbes(leased.state),
    });
    await forgetSkippedProbes(leased.state, pause);
    const check = await checkHealth(statusReads, leased.state, { planned, probes });
    const { diagnoses, completed, isDiagnosed } = check;
    if (entryPoints.isComplete) completed.push('entry-points');
    leased.state = { ...leased.state, ...check.state, ...(await gatewayStateOf(clusterReads)) };
    findings.push(...check.findings);

    // Heal, and probe.
    for (const diagnosis of diagnoses) findings.push(...(await healer.treat(diagnosis)));

    const startedAt = leased.lease.deadline.at - TIMING.status.runTime;
    const hasProbing = config.probe.every !== 'off' || probes.length > 0 || remembersProbes(leased.state);
    if (hasProbing && !apiServer.kubeGate.isClosed) {
      const { why: whyPaused } = await pause.refresh();
      const writer = probeWriterFor(run, apiServer, leased);
      if (whyPaused) markProbesSkipped(leased.state, whyPaused);
      else
        findings.push(
          ...(await probeControllers({ reads: clusterReads, probes, writer, startedAt }, check, leased.state)),
        );
      if (!whyPaused && check.isComplete) completed.push('probes');
    }
    if (!hasProbing) completed.push('probes');

    // The dry runs come last, because a hanging webhook makes them slow.
    const webhooks = await checkWebhooks(statusReads, diagnoses, leased.state.webhooksAnsweredAt);
    leased.state = { ...leased.state, webhooksAnsweredAt: webhooks.answeredAt };
    findings.push(...webhooks.findings);
    if (webhooks.isComplete && check.isComplete && !check.isDiscoveryUnread) completed.push('webhooks');

    // Report.
    const explained = [...entryPoints.explained, ...check.explained];
    const oneCauseEach = findings.map(
      (finding): Finding =>
        impactOf(finding) === 'controller' && isAbout(finding, ...entryPoints.silenced)
          ? { ...finding, canWait: true }
          : finding,
    );
    const endingOf = (finding: Finding): Ending | undefined =>
      isAbout(finding, ...healer.cured) ? 'healed' : undefined;
    const { findings: reported, nodes } = await suppressPagesDuringTeardown(
      clusterReads,
      oneCauseEach,
      leased.state.nodes,
    );
    leased.state = { ...leased.state, nodes };
    reported.push(...failedCallFindings(config, 'status', clusterReads.failedCalls.all));
    const result = completeResult(leased, reported, ['access', ...completed]);
    const covers = (finding: Finding): boolean =>
      entryOf(finding.kind).check === 'health' ? isDiagnosed(finding.subject) : result.covers(finding);
    return { ...result, covers, endingOf, changes: [...healer.unsavedChanges, ...changes], explained };
  } catch (error) {
    const unfinished = unfinishedResult(error, { leased, config, subject: { type: 'run', name: 'health' }, findings });
    // The cluster was reachable, so close any earlier finding that the whole run failed.
    const covers = (finding: Finding): boolean => finding.subject.type === 'run' || unfinished.covers(finding);
    return { ...unfinished, covers, changes: [...healer.unsavedChanges, ...changes], explained: [] };
  }
}
