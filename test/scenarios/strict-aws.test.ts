import { randomUUID } from 'node:crypto';
import { ACM } from '@aws-sdk/client-acm';
import { AutoScaling } from '@aws-sdk/client-auto-scaling';
import pMap from 'p-map';
import { expect, it } from 'vitest';
import { awsError } from '../sandbox/aws-proxy.js';
import { said, sandboxSuite } from '../sandbox/suite.js';
import { approveCandidate, enforce, expectGone, expectKept, expectOnlyOrphanGoes, stuck } from './helpers.js';

sandboxSuite('where AWS is stricter, or laxer, than the emulator', (sandbox) => {
  const cli = (line) => sandbox.cli(...line.split(' '));
  const nlb = (id, more) => sandbox.account.stack(id, { prefix: 'service.k8s.aws', type: 'network', ...more });
  const amend = (edits) => {
    sandbox.aws.intercept = async ({ action }, answer) => {
      const reply = edits[action] && (await answer());
      return reply && { ...reply, body: String(reply.body).replace(...edits[action]) };
    };
  };

  it('deletes an NLB with TLS, and its backup has the rules and QUIC servers of a dual-stack one', async () => {
    const { account } = sandbox;
    await sandbox.configure({});
    const stack = await nlb('shop/db');
    const { CertificateArn } = await sandbox.client(ACM).requestCertificate({ DomainName: 'db.example.com' });
    const Actions = [{ Type: 'forward', TargetGroupArn: stack.targets[0] }];
    const { Listeners } = await account.elb.createListener({
      LoadBalancerArn: stack.arn,
      Protocol: 'TLS',
      Port: 443,
      Certificates: [{ CertificateArn }],
      DefaultActions: Actions,
    });
    const Conditions = [{ Field: 'source-ip', SourceIpConfig: { Values: ['10.0.0.0/8'] } }];
    await account.elb.createRule({ ListenerArn: Listeners[0].ListenerArn, Priority: 1, Conditions, Actions });
    await account.registerTarget(stack);
    amend({
      DescribeTargetHealth: ['</Target>', '<QuicServerId>0x01020304050607ff</QuicServerId></Target>'],
    });
    await account.elb.setIpAddressType({ LoadBalancerArn: stack.arn, IpAddressType: 'dualstack' });
    await approveCandidate(sandbox, 'shop/db');
    expect((await sandbox.cleanup()).outcome).toBe('complete');
    await expectGone(sandbox, stack);
    const { stdout, stderr } = await cli('restore shop/db --ip-targets');
    expect(stdout).toMatch(/10\.0\.0\.0\/8.*0x01020304050607ff/s);
    expect(stderr).toContain('Shield');
    expect(stderr).not.toContain('The backup lacks');
  });

  it('takes any refusal of an optional read as a gap in the backup', async () => {
    await enforce(sandbox);
    const hanging = await stuck(sandbox, 'shop/old');
    sandbox.aws.intercept = (call) =>
      call.action === 'DescribeTargetGroupAttributes' ? awsError(call, 'InvalidConfigurationRequest') : undefined;
    expect((await sandbox.cleanup()).outcome).toBe('complete');
    await expectGone(sandbox, hanging);
    expect((await cli('restore shop/old')).stderr).toContain('lacks the target group attributes');
  });

  it('plans and sweeps the other stacks when one cannot be read', async () => {
    await sandbox.configure({});
    const [broken, other] = [await sandbox.account.stack('shop/broken'), await sandbox.account.stack('shop/other')];
    sandbox.aws.intercept = (call) =>
      call.params.LoadBalancerArn === broken.arn ? awsError(call, 'ValidationError') : undefined;
    const { json } = await cli('plan --json');
    expect(json.clusters[0].findings.map(({ kind, object }) => `${kind} ${object}`).sort()).toEqual([
      'leak ingress:shop/other',
      'run-failed ingress:shop/broken',
    ]);
    expect(await cli('sweep --cluster prod --yes --json')).toMatchObject({
      code: 1,
      json: { blockers: [{ object: 'ingress:shop/broken' }] },
    });
    await expectGone(sandbox, other);
    await expectKept(sandbox, broken);
  });

  it('keeps a stack whose target group an Auto Scaling group uses', async () => {
    const { account } = sandbox;
    await enforce(sandbox);
    const [used, free] = [
      await nlb('shop/db', { targetType: 'instance' }),
      await nlb('shop/free', { targetType: 'instance' }),
    ];
    const [autoScaling, name] = [sandbox.client(AutoScaling), randomUUID()];
    await autoScaling.createLaunchConfiguration({
      LaunchConfigurationName: name,
      ImageId: 'ami-12c6146b',
      InstanceType: 't3.micro',
    });
    await autoScaling.createAutoScalingGroup({
      AutoScalingGroupName: name,
      LaunchConfigurationName: name,
      MinSize: 0,
      MaxSize: 0,
      VPCZoneIdentifier: account.subnets[0],
      TargetGroupARNs: used.targets,
    });
    expect(said(await expectOnlyOrphanGoes(sandbox, used), 'leak-held')).toMatch(
      new RegExp(`Auto Scaling group ${name}.*No approval`, 's'),
    );
    await expectGone(sandbox, free);
  });

  it('has every rule that it revokes in a backup, when several NLBs go in one run', async () => {
    const { account } = sandbox;
    await enforce(sandbox);
    const nodes = await account.clusterGroup('prod');
    const ids = [];
    for (const [index, id] of ['shop/a', 'shop/b'].entries()) {
      const { name } = await account.cloudProvider(id, randomUUID(), 'nlb');
      await account.allow(nodes, '0.0.0.0/0', `kubernetes.io/rule/nlb/client=${name}`, 30_001 + index);
      ids.push(id);
    }
    const IpRanges = [{ CidrIp: '0.0.0.0/0', Description: 'kubernetes.io/rule/nlb/mtu' }];
    await account.ec2.authorizeSecurityGroupIngress({
      GroupId: nodes,
      IpPermissions: [{ IpProtocol: 'icmp', FromPort: 3, ToPort: 4, IpRanges }],
    });
    await sandbox.cleanup(2);
    expect(await account.sourcesOf(nodes)).toEqual([]);
    const templates = await pMap(ids, async (id) => JSON.parse((await cli(`restore ${id}`)).stdout));
    expect(
      templates
        .flatMap(({ Resources }) => Object.values(Resources).flatMap(({ Properties }) => Properties.FromPort ?? []))
        .sort(),
    ).toEqual([3, 30_001, 30_002]);
  });
});
