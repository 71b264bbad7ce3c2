import type { GrantFacts } from '../../access/grant.js';
import { readGrantFacts } from '../../access/grant.js';
import type { ClusterConfig } from '../../config/model.js';
import { DEFAULT_PROBE_NAMESPACE } from '../../config/model.js';
import type { Caller } from '../../operator/caller.js';
import { selectJob } from '../../operator/clusters/select.js';
import { grantFor, grantLines } from '../../operator/grant.js';
import { withAccess } from '../../operator/lookup.js';
import { messageOf } from '../../util/text.js';
import type { CommandDefinition } from '../command.js';
import { CONTEXT_FLAG, ONE_CLUSTER_FLAG } from '../command.js';
import { progress } from '../output/terminal.js';
import { useContextFor } from '../session/kube-context.js';

/** The grant may be just what lets anyone reach the cluster, so the rest of it is printed all the same. */
async function readFactsOrNote({ connector }: Caller, config: ClusterConfig): Promise<GrantFacts> {
  try {
    return await withAccess(connector, config, async (access) =>
      readGrantFacts((await access.connectAsCaller()).kube, config),
    );
  } catch (error) {
    progress(`note: the workloads cannot be read (${messageOf(error)}), so the controllers' Roles are left out`);
    return { installs: [], hasOwnNamespace: config.probe.namespace !== DEFAULT_PROBE_NAMESPACE };
  }
}

export const clusterGrant: CommandDefinition<{ cluster?: string; context?: string }> = {
  usage: 'grant',
  description: "Print the access entry and the RBAC that a cluster's parameter calls for.",
  examples: ['cluster grant --cluster prod'],
  flags: { cluster: ONE_CLUSTER_FLAG, context: CONTEXT_FLAG },
  async run({ flags, signIn }) {
    const caller = await signIn();
    const { config } = selectJob(flags, { fleet: await caller.readFleet(), records: [] });
    const { roleArn } = await caller.readDeployment();
    if (flags.context !== undefined) useContextFor(caller, flags.context, config);
    const grant = grantFor(config, roleArn, await readFactsOrNote(caller, config), flags.context);
    return { json: grant, lines: grantLines(grant) };
  },
};
