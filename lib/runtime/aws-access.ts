import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import { connect, required, type Session } from '../aws/client.js';
import { connectCloud } from '../aws/cloud.js';
import { signEksToken } from '../aws/eks.js';
import type { Cluster } from '../aws/model.js';
import type { ClusterConfig } from '../config/model.js';
import { kubeOver } from '../kube/client.js';
import { KubeHttp } from '../kube/http.js';
import type { Access } from '../reconcilers/platform.js';
import { lazy } from '../util/collections.js';
import type { Deadline } from '../util/deadline.js';
import { TIMING } from '../util/deadline.js';
import type { Clock } from '../util/time.js';

/** Credentials for a cluster's account. A role is assumed once a run, through STS in the cluster's region. */
function sessionFor(home: Session, { region, roleArn, externalId }: ClusterConfig): Session {
  if (!roleArn) return { ...home, region };
  const credentials = lazy(async () => {
    const command = new AssumeRoleCommand({
      RoleArn: roleArn,
      ExternalId: externalId,
      RoleSessionName: 'ingress-warden',
      DurationSeconds: 900,
    });
    const { Credentials } = await connect(STSClient, { ...home, region }).send(command);
    return {
      accessKeyId: required(Credentials?.AccessKeyId, 'AccessKeyId'),
      secretAccessKey: required(Credentials?.SecretAccessKey, 'SecretAccessKey'),
      sessionToken: Credentials?.SessionToken,
    };
  });
  return { region, credentials };
}

export interface AwsAccess extends Access {
  http(cluster: Cluster): Promise<KubeHttp>;
}

export const awsAccess =
  (home: Session, clock: Clock) =>
  (config: ClusterConfig, deadline: Deadline): AwsAccess => {
    const session = sessionFor(home, config);
    const open: KubeHttp[] = [];
    async function http({ endpoint, certificate, status }: Cluster): Promise<KubeHttp> {
      if (!endpoint || !certificate) throw new Error(`cluster ${config.name} is ${status} and has no endpoint yet`);
      const token = await signEksToken(session, config.name);
      // Cleanup can wait for its next run; an address cannot.
      const client = new KubeHttp({
        endpoint,
        certificate,
        token,
        deadline,
        clock,
        waitWhenThrottled: deadline.timing === TIMING.status,
      });
      open.push(client);
      return client;
    }
    return {
      cloud: connectCloud(session, config, deadline, clock),
      http,
      kube: async (cluster) => kubeOver(await http(cluster)),
      close() {
        for (const client of open) client.close();
      },
    };
  };
