import { parseDuration } from '../../config/duration.js';
import type { Finding } from '../../findings/model.js';
import { toReported } from '../../findings/model.js';
import type { Binding } from '../../kube/model.js';
import { describeKept } from '../../reconcilers/cleanup/findings/candidates.js';
import { findingsInSnapshot } from '../../reconcilers/cleanup/findings/snapshot.js';
import { hasOwnership } from '../../reconcilers/cleanup/model.js';
import { awaitsRelease, bindsTo, releasableBindings } from '../../reconcilers/cleanup/ownership/bindings.js';
import type { Evaluation, PlanInput } from '../../reconcilers/cleanup/plan/model.js';
import type { CleanupPreview } from '../../reconcilers/cleanup/preview.js';
import { evaluate } from '../../reconcilers/cleanup/preview.js';
import type { Job } from '../../reconcilers/platform.js';
import { deleteApproval } from '../../store/approvals.js';
import { count } from '../../util/text.js';
import type { CommandDefinition, CommandResult, CommonFlags } from '../command.js';
import { REQUIRED_CLUSTER_FLAG, YES_FLAG } from '../command.js';
import { withCleanupPreview } from '../lookup.js';
import { firmHoldsOn, proposalLines, recordApprovals, releaseLine, requireOwnClusterTag } from '../proposal.js';
import { findingLines } from '../render.js';
import { defaultJobFor, selectJob } from '../select.js';
import type { DeployedWarden } from '../sign-in.js';
import type { SweepOutcome } from '../sweep-runs.js';
import { runUntilDone } from '../sweep-runs.js';
import type { Line } from '../terminal.js';
import { CliError, confirm, progress, WRONG_CALL } from '../terminal.js';

interface Flags {
  cluster: string;
  yes?: boolean;
  vpc?: string;
  timeout: string;
}

/** What a sweep would do, and what it would leave. */
interface Proposal {
  going: Evaluation[];
  /** Terminating, with their target groups gone or going. */
  bindings: Binding[];
  blockers: Finding[];
  live: string[];
}

/** The cluster's own settings, but in observe mode: only what the operator is shown and approves can go. */
function sweepJob(flags: CommonFlags & Flags, warden: DeployedWarden): Job {
  const { cluster: id, vpc } = flags;
  if (vpc !== undefined && !/^vpc-[0-9a-f]+$/.test(vpc))
    throw new CliError(`"${vpc}" is not a VPC id; write it like vpc-0abc1234.`, WRONG_CALL);
  const configured = [...warden.fleet.clusters, ...warden.fleet.invalid].some((entry) => entry.id === id);
  const recorded = configured ? undefined : warden.records.find(({ config }) => config.id === id)?.config;
  const fleet = recorded ? { ...warden.fleet, clusters: [...warden.fleet.clusters, recorded] } : warden.fleet;
  const job = configured || recorded || !vpc ? selectJob(flags, { ...warden, fleet }) : defaultJobFor(id, warden.home);
  if (job.config.account !== warden.home.account && !job.config.roleArn)
    throw new CliError(
      `The cluster is in account ${job.config.account}; use credentials for that account.`,
      WRONG_CALL,
    );
  return {
    ...job,
    origin: 'operator',
    vpcId: vpc,
    config: { ...job.config, cleanup: { ...job.config.cleanup, mode: 'observe', afterClusterDeletion: true } },
  };
}

async function propose(preview: CleanupPreview, { vpcId }: Job, now: number): Promise<Proposal> {
  const { cluster, snapshot } = preview.input;
  requireOwnClusterTag(cluster);
  if (vpcId && vpcId !== cluster.vpcId)
    throw new CliError(`The cluster's VPC is ${cluster.vpcId}, not ${vpcId}; leave out --vpc.`, WRONG_CALL);
  const going: Evaluation[] = [];
  const blockers: Finding[] = [];
  for (const evaluation of await evaluate(preview)) {
    const { candidate, decision } = evaluation;
    // A wrong name, or a cluster that is not EKS's, looks like a deleted one. Healthy targets show that it is not.
    if (preview.context.neverSeen && decision.holds.some(({ guard, denied }) => guard === 'healthy-targets' && !denied))
      throw new CliError(
        `${candidate.id} has healthy targets, so its cluster may be alive under another name; nothing was changed.`,
      );
    if (hasOwnership(candidate, 'superseded', 'claimed') || firmHoldsOn(evaluation).length > 0)
      blockers.push(describeKept(evaluation, cluster));
    else going.push(evaluation);
  }
  blockers.push(
    ...findingsInSnapshot(snapshot, cluster, now).filter(
      ({ kind }) => kind === 'owner-unknown' || kind === 'foreign-finalizer',
    ),
  );
  const { bindings } = snapshot.objects;
  const losesItsTargetGroup = (binding: Binding): boolean =>
    going.some(({ candidate }) => candidate.type === 'stack' && bindsTo(candidate.stack, binding));
  return {
    going,
    bindings: [
      ...releasableBindings(bindings, snapshot.inventory.regionTargetGroups, cluster.config),
      ...bindings.filter(awaitsRelease).filter(losesItsTargetGroup),
    ],
    blockers,
    live: snapshot.candidates
      .filter((candidate) => hasOwnership(candidate, 'live') && candidate.stack.lifetime === 'owner')
      .map(({ id }) => id),
  };
}

async function ask({ going, bindings, blockers }: Proposal, input: PlanInput, flags: Flags): Promise<void> {
  const heading: Line[] = bindings.length > 0 ? [[['bold', 'Terminating bindings']]] : [];
  progress(
    ...going.flatMap((evaluation) => proposalLines(evaluation, input)),
    ...heading,
    ...bindings.map(releaseLine),
    ...blockers.map((blocker) => `${toReported(blocker, flags.cluster).object} stays.`),
  );
  const also = bindings.length > 0 ? ` and release ${count(bindings.length, 'binding')}` : '';
  if (going.length + bindings.length > 0)
    await confirm(`Delete ${count(going.length, 'stack')}${also} now? This cannot be undone.`, flags);
}

function resultOf(
  { blockers: foreseen, live }: Proposal,
  { actions, blockers: met }: SweepOutcome,
  cluster: string,
): CommandResult {
  const all = [...foreseen.map((blocker) => toReported(blocker, cluster)), ...met];
  const blockers = [...new Map(all.map((blocker) => [blocker.id, blocker])).values()];
  const deleted = count(actions.filter(({ type }) => type === 'deleted').length, 'resource');
  const ending =
    blockers.length > 0
      ? `${count(blockers.length, 'blocker remains', 'blockers remain')}.`
      : 'Nothing stuck or ownerless remains.';
  return {
    json: { done: blockers.length === 0, actions, blockers, live },
    lines: [
      ...blockers.flatMap(findingLines),
      ...live.map((id) => `${id} has a live owner, and stays.`),
      `Deleted ${deleted}. ${ending}`,
    ],
    exitCode: blockers.length > 0 ? 1 : 0,
  };
}

export const sweep: CommandDefinition<Flags> = {
  usage: 'sweep',
  description: "Delete a cluster's stuck and ownerless stacks now.",
  examples: ['sweep --cluster prod', 'sweep --cluster old --vpc vpc-0abc1234 --yes'],
  flags: {
    cluster: REQUIRED_CLUSTER_FLAG,
    yes: YES_FLAG,
    vpc: { usage: '--vpc <id>', description: 'the VPC of a deleted cluster of which the warden has no record' },
    timeout: { usage: '--timeout <duration>', description: 'how long to wait for AWS', default: '40m' },
  },
  async run({ flags, openWarden }) {
    const timeout = parseDuration(flags.timeout);
    if (timeout === undefined)
      throw new CliError(`"${flags.timeout}" is not a duration; write --timeout like 20m.`, WRONG_CALL);
    const warden = await openWarden();
    const { platform } = warden;
    const job = sweepJob(flags, warden);
    const proposal = await withCleanupPreview(platform, job, async (preview) => {
      const proposed = await propose(preview, job, platform.clock.now());
      await ask(proposed, preview.input, flags);
      await recordApprovals(warden, preview.input.cluster, proposed.going);
      return proposed;
    });

    const stacks = proposal.going.map(({ candidate }) => candidate.id);
    const { bindings } = proposal;
    if (stacks.length + bindings.length === 0) return resultOf(proposal, { actions: [], blockers: [] }, job.config.id);
    try {
      const giveUpAt = platform.clock.now() + timeout;
      return resultOf(proposal, await runUntilDone(platform, job, { stacks, bindings, giveUpAt }), job.config.id);
    } finally {
      // The approvals were for now. After Ctrl-C, the scheduled runs must not start on what was left.
      for (const id of stacks) await platform.table.write([deleteApproval(job.config.arn, id)]);
    }
  },
};
