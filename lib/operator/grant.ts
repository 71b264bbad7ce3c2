import type { GrantFacts } from '../access/grant.js';
import { grantObjects, readGrantFacts, toYaml } from '../access/grant.js';
import { KUBERNETES_GROUP } from '../access/rbac.js';
import type { ClusterConfig } from '../config/model.js';
import { DEFAULT_PROBE_NAMESPACE } from '../config/schema.js';
import { kubectlFor } from '../kube/kubectl.js';
import type { Message } from '../util/message.js';
import { command } from '../util/message.js';
import { messageOf } from '../util/text.js';
import type { Caller } from './caller.js';
import { withAccess } from './clusters/access.js';

/** The warden's access to a cluster: an EKS access entry, and the RBAC with the admission policy that limits it. */
export interface Grant {
  principal: string;
  accessEntry: Message;
  manifest: string;
  /** The command that applies the manifest from its standard input. */
  apply: Message;
}

export function grantFor(config: ClusterConfig, wardenRole: string, facts: GrantFacts, context = config.arn): Grant {
  const principal = config.roleArn ?? wardenRole;
  const accessEntry = command`aws eks create-access-entry --region ${config.region} --cluster-name ${config.name} --principal-arn ${principal} --kubernetes-groups ${KUBERNETES_GROUP}`;
  return {
    principal,
    accessEntry,
    manifest: toYaml(grantObjects(config, facts)),
    apply: kubectlFor({ arn: context })`apply -f -`,
  };
}

/**
 * Reads the workloads for a grant. On failure, prints a note and leaves out the controllers' Roles, because the rest of
 * the grant may be exactly what is needed to reach the cluster.
 */
export async function readGrantFactsOrWarn(
  { connector, progress }: Caller,
  config: ClusterConfig,
): Promise<GrantFacts> {
  try {
    return await withAccess(connector, config, async (access) =>
      readGrantFacts((await access.connectAsCaller()).kube, config),
    );
  } catch (error) {
    progress(`note: the workloads cannot be read (${messageOf(error)}), so the controllers' Roles are left out`);
    return { installs: [], userOwnsProbeNamespace: config.probe.namespace !== DEFAULT_PROBE_NAMESPACE };
  }
}
