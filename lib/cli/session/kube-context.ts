import type { ClusterConfig } from '../../config/model.js';
import { CLUSTER_ARN } from '../../config/schema.js';
import type { KubeContext } from '../../kube/kubeconfig.js';
import type { Caller } from '../../operator/caller.js';
import { withRegion } from '../../operator/clusters/discover.js';
import { defaultConfigFor } from '../../operator/clusters/select.js';
import type { CommandError } from '../../operator/errors.js';
import { UsageError } from '../../operator/errors.js';
import { messageOf } from '../../util/text.js';

/** Parses the EKS cluster from a context's cluster name, as `aws eks update-kubeconfig` or eksctl writes it. */
function parseClusterName({ clusterName }: KubeContext): { name?: string; region?: string; account?: string } {
  const [, , region, account, name] = CLUSTER_ARN.exec(clusterName) ?? [];
  if (name) return { name, region, account };
  const [, eksctlName, eksctlRegion] = /^(.+)\.([a-z0-9-]+)\.eksctl\.io$/.exec(clusterName) ?? [];
  return { name: eksctlName, region: eksctlRegion };
}

function findClusterByEndpoint(caller: Caller, { server }: KubeContext): Promise<string | undefined> {
  return withRegion(caller, async (cloud) => {
    for (const name of await cloud.clusterNames())
      if ((await cloud.cluster(name))?.endpoint?.toLowerCase() === server.toLowerCase()) return name;
    return undefined;
  });
}

const wrongContext = (name: string, why: string): CommandError => new UsageError(`The context ${name} ${why}.`);

function readContext(caller: Caller, name: string): KubeContext {
  try {
    return caller.loadContext(name);
  } catch (error) {
    throw wrongContext(name, `cannot be read from the kubeconfig: ${messageOf(error)}`);
  }
}

/**
 * Routes the caller's requests for a known cluster through a kubeconfig context. A context whose cluster name cannot be
 * parsed is trusted to be the right one.
 */
export function useContextFor(caller: Caller, contextName: string, config: ClusterConfig): void {
  const context = readContext(caller, contextName);
  const { name = config.name, region = config.region, account = config.account } = parseClusterName(context);
  if (name !== config.name || region !== config.region || account !== config.account)
    throw wrongContext(contextName, `is for cluster ${name} in ${region} of account ${account}, not for ${config.arn}`);
  caller.contexts.set(config.arn, context);
}

/** Works out which EKS cluster a kubeconfig context is for, routes its requests through the context, and returns it. */
export async function useContext(
  caller: Caller,
  contextName: string,
  given: string | undefined,
): Promise<{ name: string; region: string }> {
  const contextError = (why: string): CommandError => wrongContext(contextName, why);
  const context = readContext(caller, contextName);
  const { home } = caller;
  const { name: named, region = home.region, account = home.account } = parseClusterName(context);
  // The name must be right: judged by another cluster's objects, all of this cluster's load balancers would look
  // leaked.
  const found = named ?? (await findClusterByEndpoint(caller, context));
  const name = found ?? given;
  if (account !== home.account) throw contextError(`is for account ${account}; use credentials for that account`);
  if (!name) throw contextError('does not say which EKS cluster it is for; pass --cluster too');
  if (given !== undefined && given !== name)
    throw contextError(`is for cluster ${name}, not ${given}; leave out --cluster`);
  caller.contexts.set(defaultConfigFor(name, { ...home, region }).arn, context);
  return { name, region };
}
