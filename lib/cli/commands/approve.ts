import { clusterKeyOf } from '../../config/identity.js';
import type { ClusterConfig } from '../../config/model.js';
import { operatorJobFor } from '../../operator/clusters/incarnation.js';
import { describeStoredPlan, whyNotCurrent } from '../../operator/clusters/read-failure.js';
import { describeNextRun } from '../../operator/clusters/select.js';
import { CliError, WrongCall } from '../../operator/errors.js';
import { lookUp, noSuchStack } from '../../operator/lookup.js';
import type { Named } from '../../operator/names.js';
import { findNamed } from '../../operator/names.js';
import { clusterFlagsOf } from '../../reconcilers/cleanup/report/candidates.js';
import type { Proposal } from '../../reconcilers/cleanup/report/proposals.js';
import { approvalFor } from '../../reconcilers/cleanup/report/proposals.js';
import type { StoredPlan } from '../../reconcilers/cleanup/report/stored-plan.js';
import type { Job } from '../../reconcilers/run/platform.js';
import { deleteApproval, putApproval, readApprovals } from '../../store/approvals.js';
import { PauseWatch } from '../../store/pauses.js';
import type { Table } from '../../store/table.js';
import { listSome, shell } from '../../util/text.js';
import type { CommandDefinition, CommandResult } from '../command.js';
import { ONE_CLUSTER_FLAG, REASON_FLAG, VPC_FLAG, YES_FLAG } from '../command.js';
import { proposalLines, requireOwnClusterTag, summariesOf } from '../output/proposal.js';
import { confirm, progress } from '../output/terminal.js';
import { reasonIn } from '../session/flag-values.js';

interface Flags {
  cluster?: string;
  yes?: boolean;
  withdraw?: boolean;
  vpc?: string;
  reason?: string;
}

/** Needs only the table, so it works when the cluster cannot be reached. */
async function withdraw(table: Table, { config }: Job, names: string[]): Promise<CommandResult> {
  const approvals = [...(await readApprovals(table, clusterKeyOf(config))).values()];
  const withdrawn = names.flatMap((name) => {
    const found = findNamed(approvals, (approval) => approval.names, name);
    if (found.length === 0)
      throw new WrongCall(
        `There is no approval for "${name}"; those on file are: ${listSome(approvals.map(({ candidate }) => candidate)) || 'none'}.`,
      );
    return found.map(({ candidate }) => candidate);
  });
  for (const candidate of withdrawn) await table.write([deleteApproval(clusterKeyOf(config), candidate)]);
  return { json: { withdrawn }, lines: withdrawn.map((stack) => `Withdrew the approval of ${stack}.`) };
}

function requireCurrent(plan: StoredPlan, { id }: ClusterConfig, now: number): void {
  const why = whyNotCurrent(plan, now);
  if (why)
    throw new CliError(
      `That plan is ${why} to approve from. Wait for the next cleanup run, or see why it fails: ${shell`ingress-warden status --cluster ${id}`}`,
    );
}

/** The one proposal that a name stands for. */
function choose({ proposals, undecided }: Named, name: string, config: ClusterConfig, clusterFlags: string): Proposal {
  const [first] = proposals;
  // A terminating binding may have the name of its Service, whose stack is live.
  const others = first && !first.explanation ? [] : undecided;
  const ids = [...proposals.map(({ id }) => id), ...others.map(({ stack }) => stack)];
  if (ids.length > 1) throw new WrongCall(`"${name}" could mean ${listSome(ids)}; name one of these.`);
  if (first) return first;
  if (!others[0]) throw noSuchStack(name, config);
  const { stack, situation } = others[0];
  throw new CliError(
    `${stack} is ${situation}, so it cannot be approved; for the reason, run: ${shell`ingress-warden explain ${stack}`} ${clusterFlags}`,
  );
}

function requireOverridable({ explanation }: Proposal): void {
  const firm = explanation?.guards.find(({ holds, liftable }) => holds && !liftable);
  if (firm)
    throw new CliError(
      `No approval overrides what holds ${explanation?.stack} (${firm.guard}: ${firm.reasons[0]}); remove that first.`,
    );
}

export const approve: CommandDefinition<Flags> = {
  usage: 'approve <stack...>',
  description: 'Let stacks go that a guard, a wait or observe mode holds.',
  examples: ['approve ingress:shop/web --cluster prod', 'approve ingress:shop/web --cluster prod --withdraw'],
  flags: {
    cluster: ONE_CLUSTER_FLAG,
    yes: YES_FLAG,
    withdraw: { usage: '--withdraw', description: 'take the approvals back' },
    vpc: VPC_FLAG,
    reason: REASON_FLAG,
  },
  async run({ flags, args, openWarden }) {
    const reason = flags.reason === undefined ? undefined : reasonIn(flags.reason);
    const warden = await openWarden();
    const { platform } = warden;
    const { table, clock } = platform;
    const job = await operatorJobFor(flags, warden);
    if (flags.withdraw) return withdraw(table, job, args);
    if (job.config.cleanup.mode === 'off')
      throw new CliError(
        'Cleanup is off for this cluster, so an approval would do nothing; set cleanup.mode to observe.',
      );

    const { config } = job;
    const lookup = await lookUp(platform, job, args);
    const { storedPlan } = lookup;
    if (storedPlan) requireCurrent(storedPlan, config, clock.now());
    requireOwnClusterTag(storedPlan ?? lookup.cluster);
    const clusterFlags = storedPlan
      ? shell`--cluster ${storedPlan.pinnedId ?? config.id}`
      : clusterFlagsOf(lookup.cluster);
    const proposals = lookup.found.map((named, index) => choose(named, args[index] ?? '', config, clusterFlags));
    for (const proposal of proposals) requireOverridable(proposal);
    progress(...proposals.flatMap((proposal) => proposalLines(proposal, clock.now())));
    await confirm(
      `Approve ${proposals.length === 1 ? 'this' : `these ${proposals.length}`}? A deleted load balancer's DNS name never comes back.`,
      flags,
    );
    const approvals = proposals.map((proposal) => approvalFor(proposal, { by: warden.arn, at: clock.now(), reason }));
    for (const approval of approvals) await table.write(putApproval(clusterKeyOf(config), approval));
    const { why: whyPaused } = await new PauseWatch(platform, config).refresh();
    const nextRun = storedPlan
      ? 'The next cleanup run checks every guard afresh, and then goes ahead.'
      : describeNextRun(lookup.cluster, warden.fleet);
    return {
      json: {
        approvals: approvals.map(({ candidate, names, ...approval }) => ({ stack: candidate, ...approval })),
        stacks: summariesOf(proposals),
        storedPlan: storedPlan && describeStoredPlan(storedPlan),
      },
      lines: [
        ...proposals.map(({ id }) => `Approved ${id} for one day.`),
        whyPaused ? `Nothing is deleted yet, since ${whyPaused}` : nextRun,
      ],
    };
  },
};
