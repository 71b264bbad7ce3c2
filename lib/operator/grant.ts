import type { GrantFacts } from '../access/grant.js';
import { grantObjects, readGrantFacts, toYaml } from '../access/grant.js';
import { KUBERNETES_GROUP } from '../access/rbac.js';
import type { ClusterConfig } from '../config/model.js';
import { DEFAULT_PROBE_NAMESPACE } from '../config/schema.js';
import { kubectlFor } from '../kube/kubectl.js';
import type { Message } from '../util/message.js';
import { argvOf, command, msg } from '../util/message.js';
import { messageOf } from '../util/text.js';
import type { Caller } from './caller.js';
import { withAccess } from './clusters/access.js';
import { CommandError } from './errors.js';

/** The warden's access to a cluster: an EKS access entry, and the RBAC with the admission policy that limits it. */
export interface Grant {
  principal: string;
  accessEntry: Message;
  /** The command that prints the Kubernetes groups of an access entry that exists. */
  listGroups: Message;
  manifest: string;
  /** The command that applies the manifest from its standard input. */
  apply: Message;
}

const words = (fixed: TemplateStringsArray, ...values: string[]): string[] => argvOf(fixed, values);

const entryFlags = ({ region, name }: ClusterConfig, principal: string): string[] =>
  words`--region ${region} --cluster-name ${name} --principal-arn ${principal}`;

export function grantFor(config: ClusterConfig, wardenRole: string, facts: GrantFacts, context = config.arn): Grant {
  const principal = config.roleArn ?? wardenRole;
  const entry = entryFlags(config, principal);
  return {
    principal,
    accessEntry: command`aws eks create-access-entry ${entry} --kubernetes-groups ${KUBERNETES_GROUP}`,
    listGroups: command`aws eks describe-access-entry ${entry} --query accessEntry.kubernetesGroups --output json`,
    manifest: toYaml(grantObjects(config, facts)),
    apply: kubectlFor({ arn: context })`apply -f -`,
  };
}

/** Creates the access entry, in the caller's own account. An entry that exists is kept, and must have the warden's group. */
export async function applyAccessEntry(caller: Caller, config: ClusterConfig, principal: string): Promise<void> {
  await caller.changes.make(`gave ${principal} an access entry`, async () => {
    const groups = await caller.createAccessEntry(config, principal);
    if (groups.includes(KUBERNETES_GROUP)) return;
    const update = command`aws eks update-access-entry ${entryFlags(config, principal)} --kubernetes-groups ${[...groups, KUBERNETES_GROUP]}`;
    throw new CommandError(
      msg`The access entry of ${principal} exists without the group ${KUBERNETES_GROUP}. Add the group, and try again: ${update}`,
    );
  });
}

export const applyRbac = (caller: Caller, config: ClusterConfig, facts: GrantFacts): Promise<void> =>
  withAccess(caller.connector, config, async (access) => {
    const { applyObjects } = await access.connectAsCaller();
    await caller.changes.make('applied the RBAC', () => applyObjects(grantObjects(config, facts)));
  });

export const readGrantFactsAsCaller = ({ connector }: Caller, config: ClusterConfig): Promise<GrantFacts> =>
  withAccess(connector, config, async (access) => readGrantFacts((await access.connectAsCaller()).kube, config));

/**
 * Reads the workloads for a grant. On failure, prints a note and leaves out the controllers' Roles, because the rest of
 * the grant may be exactly what is needed to reach the cluster.
 */
export async function readGrantFactsOrWarn(caller: Caller, config: ClusterConfig): Promise<GrantFacts> {
  try {
    return await readGrantFactsAsCaller(caller, config);
  } catch (error) {
    caller.progress(`note: the workloads cannot be read (${messageOf(error)}), so the controllers' Roles are left out`);
    return { installs: [], userOwnsProbeNamespace: config.probe.namespace !== DEFAULT_PROBE_NAMESPACE };
  }
}
