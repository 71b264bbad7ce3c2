import { KubeConfig } from '@kubernetes/client-node';
import { listSome } from '../util/text.js';

/** A context in the user's kubeconfig. */
export interface KubeContext {
  kubeConfig: KubeConfig;
  server: string;
  /** The name of the context's cluster entry. `aws eks update-kubeconfig` sets it to the cluster's ARN. */
  clusterName: string;
}

export function loadContext(name: string): KubeContext {
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromDefault();
  kubeConfig.setCurrentContext(name);
  const cluster = kubeConfig.getCurrentCluster();
  if (!cluster)
    throw new Error(`its contexts are ${listSome(kubeConfig.getContexts().map((context) => context.name))}`);
  return { kubeConfig, server: cluster.server, clusterName: cluster.name };
}
