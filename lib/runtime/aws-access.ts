import type { Session } from '../aws/client.js';
import { sessionFor } from '../aws/client.js';
import { connectCloud } from '../aws/cloud.js';
import { eksTokenProvider } from '../aws/eks-token.js';
import { ClusterNotFoundError } from '../aws/errors.js';
import type { Cluster } from '../aws/model.js';
import type { ClusterConfig } from '../config/model.js';
import type { ResourceAttributes } from '../kube/access-review.js';
import { isGroupAllowed } from '../kube/access-review.js';
import { applyObjects } from '../kube/apply-objects.js';
import type { KubeReader } from '../kube/clients.js';
import { KubeConnection } from '../kube/connection.js';
import type { KubeContext } from '../kube/kubeconfig.js';
import type { Manifest } from '../kube/model.js';
import { kubeReader } from '../kube/reader.js';
import { kubeWriter } from '../kube/writer.js';
import type { ClusterAccess } from '../reconcilers/run/platform.js';
import { WriteGate } from '../store/gate.js';
import type { Deadline } from '../util/deadline.js';
import type { Clock } from '../util/time.js';

export interface AwsAccess extends ClusterAccess {
  /**
   * Connects for a command. With a kubeconfig context, EKS is not called, because a member
   * account's role may trust only the warden.
   */
  connectAsCaller(): Promise<{
    kube: KubeReader;
    applyObjects(objects: Manifest[]): Promise<void>;
    isGroupAllowed(group: string, action: ResourceAttributes): Promise<boolean | undefined>;
  }>;
}

/**
 * Reaches clusters through the AWS SDK and the Kubernetes client. A cluster whose ARN is in `contexts` is reached
 * through that kubeconfig context.
 */
export const awsAccess =
  (home: Session, clock: Clock, contexts?: ReadonlyMap<string, KubeContext>) =>
  (config: ClusterConfig, deadline: Deadline): AwsAccess => {
    const session = sessionFor(home, config);
    const token = eksTokenProvider(session, config.name, clock);
    const connections: { close(): void }[] = [];
    const context = contexts?.get(config.arn);
    function endpointOf(cluster: Cluster | undefined): { server: string; certificate: string; token: typeof token } {
      if (!cluster) throw new ClusterNotFoundError(config.arn);
      const { endpoint, certificate, status } = cluster;
      if (!endpoint || !certificate) throw new Error(`cluster ${config.name} is ${status} and has no endpoint yet`);
      return { server: endpoint, certificate, token };
    }
    function connectTo(cluster: Cluster | undefined): KubeConnection {
      const connection = new KubeConnection({ ...(context ?? endpointOf(cluster)), deadline, clock });
      connections.push(connection);
      return connection;
    }
    const { reader, writer } = connectCloud(session, config, deadline, clock);
    return {
      cloud: reader,
      cloudGate: new WriteGate(writer),
      connectKube(cluster) {
        const connection = connectTo(cluster);
        return { kube: kubeReader(connection), kubeGate: new WriteGate(kubeWriter(connection)) };
      },
      neighbour(other) {
        const access = awsAccess(home, clock, contexts)(other, deadline);
        connections.push(access);
        return access;
      },
      dnsThrough: (roleArn) => connectCloud(sessionFor(home, { ...config, roleArn }), config, deadline, clock).reader,
      async connectAsCaller() {
        const connection = connectTo(context ? undefined : await reader.cluster(config.name));
        return {
          kube: kubeReader(connection),
          applyObjects: (objects) => applyObjects(connection, objects),
          isGroupAllowed: (group, action) => isGroupAllowed(connection, group, action),
        };
      },
      close() {
        for (const connection of connections) connection.close();
      },
    };
  };
