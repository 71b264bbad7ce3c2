import type { CommandDefinition } from '../command.js';
import { REQUIRED_CLUSTER_FLAG } from '../command.js';
import { grantFor, grantLines } from '../grant.js';
import { selectJob } from '../select.js';

export const clusterGrant: CommandDefinition<{ cluster: string }> = {
  usage: 'grant',
  description: 'Print the access entry and ClusterRole for a configured cluster.',
  examples: ['cluster grant --cluster prod'],
  flags: { cluster: REQUIRED_CLUSTER_FLAG },
  async run({ flags, signIn }) {
    const caller = await signIn();
    const { config } = selectJob(flags, { fleet: await caller.readFleet(), records: [] });
    const grant = grantFor(config, (await caller.readDeployment()).roleArn);
    return { json: grant, lines: grantLines(grant) };
  },
};
