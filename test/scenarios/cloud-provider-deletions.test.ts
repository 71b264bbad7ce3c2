import { join } from 'node:path';
import { expect } from 'vitest';
import { prepareCloudProvider } from '../sandbox/cloud-provider.js';
import { until } from '../sandbox/processes.js';
import { itWith, kindsIn, sandboxSuite } from '../sandbox/suite.js';
import { enforce } from './helpers.js';

const TYPES = { classic: {}, nlb: { 'service.beta.kubernetes.io/aws-load-balancer-type': 'nlb' } };

sandboxSuite("compared with the cloud provider's own deletions", (sandbox) => {
  const withProvider = itWith('cloud-provider');

  async function serve(id, type, loadBalancerSourceRanges, more) {
    const ports = [
      { name: 'http', port: 80 },
      { name: 'https', port: 443 },
    ];
    await sandbox.kube.service(id, { annotations: TYPES[type], spec: { ports, loadBalancerSourceRanges, ...more } });
    await until(`${id} to get an address`, () => sandbox.kube.addressOf(id, 'Service'));
  }

  withProvider.each(Object.keys(TYPES))('leaves the VPC as the provider does, for the type %s', async (type) => {
    const { account, kube } = sandbox;
    await enforce(sandbox);
    const provider = (await prepareCloudProvider(sandbox))('oracle');
    const empty = await account.describeVpc();
    const ranges = ['0.0.0.0/0', '192.0.2.0/24', '198.51.100.0/24'];
    await serve('shop/third', type, ranges.slice(2));
    await serve('shop/first', type, ranges, { externalTrafficPolicy: 'Local' });
    await kube.delete('Service', 'shop/first');
    await until('the provider to delete it', async () => !(await kube.get('Service', 'shop/first')));
    const byProvider = await account.describeVpc();

    await serve('shop/second', type, ranges, { externalTrafficPolicy: 'Local' });
    expect((await account.describeVpc()).length).toBeGreaterThan(byProvider.length + 5);
    await account.noteTags();
    await provider.stop();
    await kube.delete('Service', 'shop/second');
    expect([kindsIn(await sandbox.cleanup()), await kube.get('Service', 'shop/second')]).toEqual([[], undefined]);
    expect(await account.describeVpc()).toEqual(byProvider);
    expect(byProvider.filter((line) => line.includes('/mtu'))).toHaveLength(type === 'nlb' ? 1 : 0);

    await kube.delete('Service', 'shop/third');
    await sandbox.cleanup();
    expect(await account.describeVpc()).toEqual(empty);
  });

  withProvider('takes a cluster from serving to a VPC that can be deleted, with no deployment', async () => {
    const { account, aws, kube } = sandbox;
    const { ec2, vpcId: VpcId } = account;
    const provider = (await prepareCloudProvider(sandbox))('dying');
    for (const type of Object.keys(TYPES)) await serve(`shop/${type}`, type);
    await account.cniInterface('prod', [await account.clusterGroup('prod')]);
    await provider.stop();
    await kube.delete('Service', 'shop/classic');

    // What `terraform destroy` does, as far as it gets.
    const { InternetGatewayId, RouteTableId, InstanceId, nodeGroup } = account.network;
    await ec2.terminateInstances({ InstanceIds: [InstanceId] });
    await account.forgetInstance(InstanceId);
    aws.clusters.clear();
    await ec2.detachInternetGateway({ InternetGatewayId, VpcId });
    await expect(ec2.deleteVpc({ VpcId })).rejects.toThrow('DependencyViolation');

    const { command } = (await sandbox.cli('scan', '--json', '--prefix', '/none')).json.deadClusters.find(
      ({ vpcId }) => vpcId === VpcId,
    );
    const journal = join(sandbox.scratch, `${VpcId}.jsonl`);
    const swept = await sandbox.cli(...command.split(' ').slice(1), '--yes', '--prefix', '/none', '--journal', journal);
    expect(swept).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('takes no lease and knows of no pause'),
      stdout: expect.stringContaining(`not the warden's to delete: security group ${nodeGroup}`),
    });
    expect(await account.describeVpc()).toEqual(['default', 'nodes']);
    await ec2.deleteSecurityGroup({ GroupId: nodeGroup });
    const [{ Associations }] = (await ec2.describeRouteTables({ RouteTableIds: [RouteTableId] })).RouteTables;
    for (const { RouteTableAssociationId: AssociationId } of Associations)
      await ec2.disassociateRouteTable({ AssociationId });
    await ec2.deleteRouteTable({ RouteTableId });
    for (const SubnetId of account.subnets) await ec2.deleteSubnet({ SubnetId });
    await expect(ec2.deleteVpc({ VpcId })).resolves.toBeDefined();

    const { json } = await sandbox.cli('restore', 'shop/nlb', '--cluster', 'prod', '--journal', journal, '--json');
    expect(Object.values(json.Resources).map(({ Type }) => Type.split('::')[2])).toEqual(
      expect.arrayContaining(['LoadBalancer', 'TargetGroup', 'SecurityGroupIngress']),
    );
  });
});
