import { prepareApprovals, storeApprovals, withdrawApprovals } from '../../operator/approve.js';
import { operatorJobFor } from '../../operator/clusters/incarnation.js';
import { describeStoredPlan } from '../../operator/clusters/read-failure.js';
import type { Approval } from '../../store/approvals.js';
import type { CommandDefinition } from '../command.js';
import { ONE_CLUSTER_FLAG, REASON_FLAG, VPC_FLAG, YES_FLAG } from '../command.js';
import { proposalLines, summariesOf } from '../output/proposal.js';
import { confirm, progress } from '../output/terminal.js';
import { parseReasonFlag } from '../session/flag-values.js';

interface Flags {
  cluster?: string;
  yes?: boolean;
  withdraw?: boolean;
  vpc?: string;
  reason?: string;
}

const approvalJson = ({ candidate, names: _, incarnation, ...approval }: Approval): object => ({
  stack: candidate,
  incarnation: `${incarnation.deleted ? 'gone' : 'live'}-${incarnation.createdAt}`,
  ...approval,
});

export const approve: CommandDefinition<Flags> = {
  usage: 'approve <stack...>',
  description: 'Approve deleting stacks that a guard, a grace period or observe mode holds back.',
  examples: ['approve ingress:shop/web --cluster prod', 'approve ingress:shop/web --cluster prod --withdraw'],
  flags: {
    cluster: ONE_CLUSTER_FLAG,
    yes: YES_FLAG,
    withdraw: { usage: '--withdraw', description: 'take the approvals back' },
    vpc: VPC_FLAG,
    reason: REASON_FLAG,
  },
  async run({ flags, args, openWarden }) {
    const reason = flags.reason === undefined ? undefined : parseReasonFlag(flags.reason);
    const warden = await openWarden();
    const { clock } = warden.platform;
    const job = await operatorJobFor(flags, warden);
    if (flags.withdraw) {
      const withdrawn = await withdrawApprovals(warden, job, args);
      return { json: { withdrawn }, lines: withdrawn.map((stack) => `Withdrew the approval of ${stack}.`) };
    }

    const request = await prepareApprovals(warden, job, args);
    const {
      proposals,
      lookup: { storedPlan },
    } = request;
    progress(...proposals.flatMap((proposal) => proposalLines(proposal, clock.now())));
    await confirm(
      `Approve ${proposals.length === 1 ? 'this' : `these ${proposals.length}`}? A deleted load balancer's DNS name never comes back.`,
      flags,
    );
    const { approvals, whatFollows } = await storeApprovals(warden, request, reason);
    return {
      json: {
        approvals: approvals.map(approvalJson),
        stacks: summariesOf(proposals),
        storedPlan: storedPlan && describeStoredPlan(storedPlan),
      },
      lines: [...proposals.map(({ id }) => `Approved ${id} for one day.`), whatFollows],
    };
  },
};
