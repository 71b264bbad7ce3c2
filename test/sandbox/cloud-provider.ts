import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { REGION } from './aws-proxy.js';
import { start } from './processes.js';

export const PROVIDER_LEASE = 'kube-system/cloud-controller-manager';

/** The flags that a workload of it would show. Its Lease is short, so that a handover takes seconds. */
const PROVIDER_FLAGS = [
  '--cloud-provider=aws',
  '--controllers=service',
  '--configure-cloud-routes=false',
  '--secure-port=0',
  '--leader-elect-resource-name=cloud-controller-manager',
  '--leader-elect-lease-duration=4s',
  '--leader-elect-renew-deadline=3s',
  '--leader-elect-retry-period=500ms',
];

/** A kubeconfig file for the cluster's administrator. */
function writeKubeconfig({ scratch, kube: { server } }) {
  const path = join(mkdtempSync(join(scratch, 'kubeconfig-')), 'config');
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [
      { name: 'sandbox', cluster: { server: server.directUrl, 'certificate-authority': server.certificateFile } },
    ],
    users: [{ name: 'admin', user: { token: server.adminToken } }],
    contexts: [{ name: 'sandbox', context: { cluster: 'sandbox', user: 'admin' } }],
    'current-context': 'sandbox',
  };
  writeFileSync(path, JSON.stringify(config));
  return path;
}

/** What the provider looks for before it builds anything: tagged public subnets, and a node that is an instance. */
async function prepareNetwork({ account, kube }) {
  const { ec2, vpcId: VpcId, subnets } = account;
  const owned = { 'kubernetes.io/cluster/prod': 'owned' };
  const Tags = [{ Key: 'kubernetes.io/cluster/prod', Value: 'owned' }];
  const { InternetGatewayId } = (await ec2.createInternetGateway({})).InternetGateway;
  await ec2.attachInternetGateway({ InternetGatewayId, VpcId });
  const { RouteTableId } = (await ec2.createRouteTable({ VpcId })).RouteTable;
  await ec2.createRoute({ RouteTableId, DestinationCidrBlock: '0.0.0.0/0', GatewayId: InternetGatewayId });
  for (const SubnetId of subnets) await ec2.associateRouteTable({ RouteTableId, SubnetId });
  const SecurityGroupIds = [await account.securityGroup(owned, 'nodes')];
  const { Instances } = await ec2.runInstances({
    ImageId: 'ami-12345678',
    MinCount: 1,
    MaxCount: 1,
    SubnetId: subnets[0],
    SecurityGroupIds,
  });
  const [{ InstanceId }] = Instances;
  await ec2.createTags({ Resources: [...subnets, InstanceId], Tags });
  await kube.node('node-a', { providerID: `aws:///${REGION}a/${InstanceId}` });
}

/**
 * Kubernetes' own AWS cloud provider, a real client-go leader that makes load balancers in the emulator.
 * Returns a function that starts one more process of it. Each calls AWS under the name that it is given.
 */
export async function prepareCloudProvider(sandbox) {
  const { account, aws, programs } = sandbox;
  await prepareNetwork(sandbox);
  const kubeconfig = writeKubeconfig(sandbox);
  const overrides = ['ec2', 'elasticloadbalancing', 'autoscaling', 'kms', 'sts'].map(
    (service, index) =>
      `[ServiceOverride "${index}"]\nService=${service}\nRegion=${REGION}\nURL=${aws.url}\nSigningRegion=${REGION}\nSigningName=${service}`,
  );
  // With all four of these, it does not ask the instance metadata service.
  const global = `[Global]\nZone=${REGION}a\nVPC=${account.vpcId}\nSubnetID=${account.subnets[0]}\nKubernetesClusterID=prod`;
  writeFileSync(`${kubeconfig}.ini`, [global, ...overrides].join('\n'));

  return (name) => {
    const keyId = `CONTROLLER-${name}`;
    sandbox.identities.set(keyId, { who: 'controller' });
    const args = [...PROVIDER_FLAGS, `--kubeconfig=${kubeconfig}`, `--cloud-config=${kubeconfig}.ini`];
    const running = start(programs.cloudProvider, args, { AWS_ACCESS_KEY_ID: keyId, AWS_SECRET_ACCESS_KEY: 'unused' });
    sandbox.untilReset.push(running.stop);
    return { ...running, keyId };
  };
}
