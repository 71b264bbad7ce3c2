import { toReported } from '../../findings/model.js';
import { labelOf } from '../../kube/model.js';
import { UsageError } from '../../operator/errors.js';
import type { SweepPlan } from '../../operator/sweep/plan.js';
import { isEmptySweep, planSweep, sweepJob, withDiscoveredFleet } from '../../operator/sweep/plan.js';
import type { SweepOutcome } from '../../operator/sweep/run.js';
import { runSweep } from '../../operator/sweep/run.js';
import type { Proposal } from '../../reconcilers/cleanup/report/proposals.js';
import { count } from '../../util/text.js';
import type { CommandDefinition, CommandResult } from '../command.js';
import { CLUSTER_FLAG, JOURNAL_FLAG, VPC_FLAG, YES_FLAG } from '../command.js';
import { actionLine, findingLines } from '../output/findings.js';
import { deleteLine, proposalLines, releaseLine, summariesOf } from '../output/proposal.js';
import { summaryLines } from '../output/stack-summary.js';
import type { Line } from '../output/terminal.js';
import { confirm, progress } from '../output/terminal.js';
import { parseDurationFlag } from '../session/flag-values.js';

interface Flags {
  cluster: string;
  yes?: boolean;
  vpc?: string;
  timeout: string;
  journal?: string;
  standalone?: boolean;
  dnsRole?: string[];
  ignoreUnreadDns?: boolean;
}

async function showAndConfirm(plan: SweepPlan, flags: Flags, now: number): Promise<void> {
  const { going, staying, bindings, leftovers } = plan;
  const stayingLines = ({ id, explanation }: Proposal): Line[] => [
    [['bold', id], ' stays.'],
    ...(explanation && explanation.situation !== 'leaving' ? summaryLines(explanation, now) : []),
  ];
  const section = (heading: string, lines: Line[]): Line[] => (lines.length > 0 ? [[['bold', heading]], ...lines] : []);
  progress(
    ...going.flatMap((proposal) => proposalLines(proposal, now)),
    ...section('Terminating bindings', bindings.map(labelOf).map(releaseLine)),
    ...section('Left by the deleted cluster itself', leftovers.removed.map(deleteLine)),
    ...staying.flatMap(stayingLines),
  );
  const also = [
    leftovers.ids.length > 0 ? ` and ${count(leftovers.ids.length, 'other resource')}` : '',
    bindings.length > 0 ? ` and release ${count(bindings.length, 'binding')}` : '',
  ].join('');
  if (!isEmptySweep(plan))
    await confirm(
      `Delete ${count(going.length, 'stack')}${also} now? A deleted load balancer's DNS name never comes back.`,
      flags,
    );
}

function resultOf(
  { going, staying, blockers: plannedBlockers, live, foundNothingIn, leftovers: { others } }: SweepPlan,
  { actions, blockers: runBlockers, dangling }: SweepOutcome,
  cluster: string,
): CommandResult {
  const all = [...plannedBlockers.map((blocker) => toReported(blocker, cluster)), ...runBlockers];
  const blockers = [...new Map(all.map((blocker) => [blocker.id, blocker])).values()];
  const deleted = count(actions.filter(({ type }) => type === 'deleted').length, 'resource');
  const remaining =
    blockers.length > 0
      ? `${count(blockers.length, 'blocker remains', 'blockers remain')}.`
      : 'Nothing stuck or ownerless remains.';
  const hint = blockers.length > 0 ? ' Check the name: the VPC has the leftovers of another deleted cluster.' : '';
  const ending = foundNothingIn
    ? `Found nothing: EKS knows no cluster ${cluster} in ${foundNothingIn}, and nothing there has its tag.${hint}`
    : `Deleted ${deleted}. ${remaining}`;
  return {
    json: {
      done: blockers.length === 0,
      foundNothing: foundNothingIn !== undefined,
      actions,
      blockers,
      live,
      dangling,
      stillInVpc: others,
      stacks: summariesOf([...going, ...staying]),
    },
    lines: [
      ...[...dangling, ...blockers].flatMap(findingLines),
      ...live.map((id) => `${id} has a live owner, and stays.`),
      ...others.map((other) => `Still in the VPC, and not the warden's to delete: ${other}`),
      ending,
    ],
    exitCode: blockers.length > 0 ? 1 : 0,
  };
}

export const sweep: CommandDefinition<Flags> = {
  usage: 'sweep',
  description: "Delete a cluster's stuck and ownerless stacks now.",
  examples: ['sweep --cluster prod', 'sweep --cluster old --vpc vpc-0abc1234 --standalone --yes'],
  flags: {
    cluster: { ...CLUSTER_FLAG, required: true },
    yes: YES_FLAG,
    vpc: VPC_FLAG,
    timeout: {
      usage: '--timeout <duration>',
      description: 'how long to wait for AWS and for traffic to end',
      default: '40m',
    },
    standalone: {
      usage: '--standalone',
      description: 'work with no deployed warden, and so with no lease and no pause',
    },
    journal: JOURNAL_FLAG,
    dnsRole: { usage: '--dns-role <arn...>', description: "also read another account's DNS, with this role" },
    ignoreUnreadDns: {
      usage: '--ignore-unread-dns',
      description: 'delete although external-dns writes where the warden cannot read',
    },
  },
  async run({ flags, openWarden, openStandalone }) {
    const timeout = parseDurationFlag('--timeout', flags.timeout);
    if (!flags.standalone && flags.journal !== undefined)
      throw new UsageError("A deployed warden's table has the journal; leave out --journal, or add --standalone.");
    const warden = flags.standalone
      ? await withDiscoveredFleet(await openStandalone(), flags)
      : await openWarden(
          'If no warden looks after the cluster, add --standalone, which takes no lease and honours no pause.',
        );
    const { platform } = warden;
    const job = await sweepJob(flags, warden);
    const plan = await planSweep(warden, job, timeout);
    await showAndConfirm(plan, flags, platform.clock.now());
    const outcome = isEmptySweep(plan)
      ? { actions: [], blockers: [], dangling: [] }
      : await runSweep(platform, job, plan, {
          by: warden.arn,
          timeout,
          onActions(actions) {
            warden.changes.addActions(actions);
            progress(...actions.map(actionLine));
          },
          onWait: (reasons) => progress(...reasons),
        });
    return resultOf(plan, outcome, job.config.id);
  },
};
