import { uniq } from 'es-toolkit';
import { describeRule } from '../../aws/security-rules.js';
import { fleetOf } from '../../config/fleet.js';
import { accountOfRole } from '../../config/parse.js';
import type { Finding } from '../../findings/catalogue/index.js';
import { describeLeftoverResources } from '../../findings/catalogue/leftovers.js';
import type { TargetGroupBinding } from '../../kube/model.js';
import type { ClusterFacts } from '../../reconcilers/cleanup/model.js';
import { hasOwnership, isKeptByTag } from '../../reconcilers/cleanup/model.js';
import { readClusterLeftovers, readOwnerlessAutoMode } from '../../reconcilers/cleanup/observe/leftovers.js';
import { awaitsRelease, bindsTo } from '../../reconcilers/cleanup/ownership/bindings.js';
import { leftoverIdsOf } from '../../reconcilers/cleanup/ownership/cluster-leftovers.js';
import { planBindings } from '../../reconcilers/cleanup/plan/bindings.js';
import { COSTLY_DETAILS } from '../../reconcilers/cleanup/plan/evidence.js';
import type { Hold } from '../../reconcilers/cleanup/plan/guards/guard.js';
import { healthyTargets } from '../../reconcilers/cleanup/plan/guards/targets.js';
import type { BindingDecision, EvaluatedCandidate, PlanInput } from '../../reconcilers/cleanup/plan/model.js';
import { judgeForSweep } from '../../reconcilers/cleanup/plan/sweep.js';
import type { CleanupDryRun, DryRunOptions } from '../../reconcilers/cleanup/reconciler.js';
import { findingsForBinding, keptFinding, withheldFinding } from '../../reconcilers/cleanup/report/candidates.js';
import { autoModeLeakFinding } from '../../reconcilers/cleanup/report/leftovers.js';
import type { Proposal } from '../../reconcilers/cleanup/report/proposals.js';
import { proposalOf } from '../../reconcilers/cleanup/report/proposals.js';
import { findingsInSnapshot } from '../../reconcilers/cleanup/report/snapshot.js';
import { msg } from '../../util/message.js';
import { requireCallerMayFinish } from '../approval-grant.js';
import { requireOwnClusterTag } from '../approve.js';
import type { WardenSession } from '../caller.js';
import { unreadStackFindings } from '../clusters/access.js';
import { asEnrolled, discoverClusters } from '../clusters/discover.js';
import type { OperatorJob } from '../clusters/incarnation.js';
import { operatorJobFor } from '../clusters/incarnation.js';
import type { ClusterFlags } from '../clusters/select.js';
import { CommandError, UsageError } from '../errors.js';
import { withCleanupDryRun } from '../lookup.js';
import { findLikelyMeant, hasFoundNothing } from './wrong-name.js';

/** What a sweep would do, and what it would leave. */
export interface SweepPlan {
  going: Proposal[];
  staying: Proposal[];
  /** The terminating bindings that have an approval, or whose target groups are gone or about to be deleted. */
  bindings: TargetGroupBinding[];
  /**
   * A deleted cluster's own network interfaces and security groups. `removed` describes what the sweep deletes, and
   * `others` what it leaves.
   */
  leftovers: { ids: string[]; removed: string[]; others: string[] };
  blockers: Finding[];
  /** The ids of the stacks that have a live owner. */
  live: string[];
  /** Set, with the VPC that was searched, when EKS does not know the cluster and nothing has its tag. */
  foundNothingIn?: string;
}

export const isEmptySweep = ({ going, bindings, leftovers }: SweepPlan): boolean =>
  going.length + bindings.length + leftovers.ids.length === 0;

/** Returns the holds that would still block the sweep at `giveUpAt`. An approved stack has none. */
function holdsAgainstSweep(
  { candidate, evidence, decision }: EvaluatedCandidate,
  { incarnation, config }: ClusterFacts,
  now: number,
  giveUpAt: number,
): Hold[] {
  if (decision.approved) return [];
  const swept = { candidate, evidence, incarnation, config: config.cleanup, now };
  const { holds, trafficHoldEndsAt = Number.POSITIVE_INFINITY } = judgeForSweep(decision.holds, swept);
  return trafficHoldEndsAt < giveUpAt ? [] : holds;
}

/** A mistyped name or a self-managed cluster looks like a deleted cluster. Healthy targets show that it is alive. */
function requireNoSignOfLife({ candidate, decision }: EvaluatedCandidate): void {
  if (!decision.approved && decision.holds.some(({ guard, denied }) => guard === healthyTargets.name && !denied))
    throw new Error(
      `${candidate.id} has healthy targets, so its cluster may be alive under another name; nothing was changed.`,
    );
}

function partitionBindings(
  input: PlanInput,
  going: EvaluatedCandidate[],
  now: number,
): { released: TargetGroupBinding[]; held: BindingDecision[] } {
  const decisions = planBindings(input, now);
  const losesItsTargetGroup = (binding: TargetGroupBinding): boolean =>
    going.some(({ candidate }) => candidate.type === 'stack' && bindsTo(candidate.stack, binding));
  const released = uniq([
    ...decisions.filter(({ leavesTargets, approval }) => !leavesTargets || approval).map(({ binding }) => binding),
    ...input.snapshot.objects.bindings.filter(awaitsRelease).filter(losesItsTargetGroup),
  ]);
  return { released, held: decisions.filter(({ binding }) => !released.includes(binding)) };
}

async function buildSweepPlan(warden: WardenSession, dryRun: CleanupDryRun, timeout: number): Promise<SweepPlan> {
  const { input, clock, context } = dryRun;
  const { cluster, snapshot } = input;
  const going: EvaluatedCandidate[] = [];
  const staying: EvaluatedCandidate[] = [];
  for (const evaluation of dryRun.evaluations) {
    if (cluster.neverSeen) requireNoSignOfLife(evaluation);
    const holds = holdsAgainstSweep(evaluation, cluster, clock.now(), clock.now() + timeout);
    if (holds.length === 0) going.push(evaluation);
    else staying.push({ ...evaluation, decision: { ...evaluation.decision, step: 'hold', holds } });
  }

  const now = clock.now();
  const { released, held } = partitionBindings(input, going, now);
  const leftovers = await readClusterLeftovers(context, snapshot);
  const autoModeLeaks = await readOwnerlessAutoMode(context, snapshot, leftovers);
  const foundNothing = hasFoundNothing(dryRun) && leftoverIdsOf(leftovers).length === 0;
  return {
    foundNothingIn: foundNothing ? cluster.vpcId : undefined,
    going: going.map((evaluation) => proposalOf(evaluation, input, now)),
    staying: staying.map((evaluation) => proposalOf(evaluation, input, now)),
    bindings: released,
    leftovers: {
      ids: leftoverIdsOf(leftovers),
      removed: [...describeLeftoverResources(leftovers), ...leftovers.rules.map(describeRule)],
      others: leftovers.others,
    },
    blockers: [
      ...unreadStackFindings(dryRun),
      ...staying.map((evaluation) => withheldFinding(evaluation, cluster)),
      ...findingsInSnapshot(snapshot, cluster, now).filter(
        ({ kind }) => kind === 'owner-unknown' || kind === 'foreign-finalizer',
      ),
      ...snapshot.candidates.filter(isKeptByTag).map((candidate) => keptFinding(candidate, cluster)),
      ...autoModeLeaks.map((stack) => autoModeLeakFinding(stack, cluster.config)),
      ...(foundNothing ? await findLikelyMeant(warden, dryRun) : []),
      ...held.flatMap((decision) => findingsForBinding({ ...decision, step: 'hold' }, cluster)),
    ],
    live: snapshot.candidates
      .filter((candidate) => hasOwnership(candidate, 'live') && candidate.stack.lifetime === 'owner')
      .map(({ id }) => id),
  };
}

/** Plans a sweep: a dry run that checks every guard, and returns what could be deleted within `timeout`. */
export function planSweep(warden: WardenSession, job: OperatorJob, timeout: number): Promise<SweepPlan> {
  const options: DryRunOptions = { details: ({ type }) => (type === 'stack' ? COSTLY_DETAILS : []) };
  return withCleanupDryRun(warden.platform, job, options, async (dryRun) => {
    const { cluster } = dryRun.input;
    requireOwnClusterTag(cluster);
    if (cluster.whyPaused) throw new CommandError(msg`Nothing was changed, since ${cluster.whyPaused}`);
    const plan = await buildSweepPlan(warden, dryRun, timeout);
    const { apiServer } = dryRun.context;
    if (apiServer) await requireCallerMayFinish(apiServer.kube, plan.going);
    return plan;
  });
}

/** Returns the cluster's job in observe mode, so that the sweep deletes only what the operator has confirmed. */
export async function sweepJob(
  flags: ClusterFlags & { vpc?: string; dnsRole?: string[]; ignoreUnreadDns?: boolean },
  warden: WardenSession,
): Promise<OperatorJob> {
  const { dnsRole: roles = [] } = flags;
  const invalid = roles.find((arn) => !accountOfRole(arn));
  if (invalid !== undefined)
    throw new UsageError(`"${invalid}" is not a role ARN; write --dns-role like arn:aws:iam::111122223333:role/dns.`);
  const job = await operatorJobFor(flags, warden);
  const { cleanup } = job.config;
  // An account is read with its first role, and the caller may not be allowed to assume the parameter's.
  const dns = {
    dnsRoles: [...roles, ...cleanup.dnsRoles],
    ignoreUnreadDns: flags.ignoreUnreadDns ?? cleanup.ignoreUnreadDns,
  };
  const sweep = warden.journalFile ? 'standalone' : 'deployed';
  return { ...job, sweep, config: { ...job.config, cleanup: { ...cleanup, ...dns, mode: 'observe' } } };
}

/** Without a deployment there are no parameters, so the fleet is discovered with the caller's credentials. */
export async function withDiscoveredFleet(
  warden: WardenSession,
  flags: ClusterFlags & { vpc?: string },
): Promise<WardenSession> {
  warden.progress(
    `This sweep takes no lease and knows of no pause, so run one at a time. The journal is ${warden.journalFile}.`,
  );
  const discovered = await discoverClusters(warden, flags);
  const clusters = discovered.map(({ config }) => config);
  return { ...warden, fleet: fleetOf(clusters), platform: { ...warden.platform, ...asEnrolled(discovered) } };
}
