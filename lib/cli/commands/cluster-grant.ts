import { selectJob } from '../../operator/clusters/select.js';
import { grantFor, readGrantFactsOrWarn } from '../../operator/grant.js';
import type { CommandDefinition } from '../command.js';
import { ALLOW_APPROVALS_FLAG, CONTEXT_FLAG, ONE_CLUSTER_FLAG } from '../command.js';
import { grantLines, script } from '../output/grant.js';
import { useContextFor } from '../session/kube-context.js';

export const clusterGrant: CommandDefinition<{ cluster?: string; context?: string; allowApprovals?: boolean }> = {
  usage: 'grant',
  description: "Print the access entry and the RBAC that a cluster's parameter calls for.",
  examples: ['cluster grant --cluster prod'],
  flags: {
    cluster: ONE_CLUSTER_FLAG,
    context: CONTEXT_FLAG,
    allowApprovals: ALLOW_APPROVALS_FLAG,
  },
  async run({ flags, signIn }) {
    const caller = await signIn();
    const { config } = selectJob(flags, { fleet: await caller.readFleet(), records: [] });
    const { roleArn } = await caller.readDeployment();
    if (flags.context !== undefined) useContextFor(caller, flags.context, config);
    const facts = { ...(await readGrantFactsOrWarn(caller, config)), allowApprovals: flags.allowApprovals };
    const grant = grantFor(config, roleArn, facts, flags.context);
    return { json: grant, lines: script(grantLines(grant)), mustBeWhole: true };
  },
};
