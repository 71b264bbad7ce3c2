import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { putApproval, readApproval } from '../../lib/store/approvals.js';
import { DAY } from '../../lib/util/time.js';
import { writeKubeconfig } from '../sandbox/control-plane.js';
import { CLUSTER_ARN } from '../sandbox/sandbox.js';
import { sandboxSuite } from '../sandbox/suite.js';
import { lbcTags } from '../unit/fixtures.js';
import { enforce, stuck } from './helpers.js';
import { installLbc } from './installs.js';

sandboxSuite('what the commands lead with, and whom they print for', (sandbox) => {
  it('explain leads with its verdict and one next step, and lists the other guards on request', async () => {
    await enforce(sandbox);
    await sandbox.account.protect(await sandbox.account.stack('shop/web'));
    await sandbox.cleanup();
    const { stdout } = await sandbox.cli('explain', 'shop/web');
    expect(stdout).toMatch(
      /^ingress:shop\/web: its owner no longer exists, and it is held by deletion-protection\n {2}Next: /,
    );
    expect([stdout.match(/Next:/g).length, stdout.includes('passes')]).toEqual([1, false]);
    expect((await sandbox.cli('explain', 'shop/web', '--guards')).stdout).toMatch(/passes +keep-tag/);
  });

  it('status says when a reconciler has not run yet, and when an approval waits for one', async () => {
    const status = async () => (await sandbox.cli('status')).stdout;
    await sandbox.configure({});
    await sandbox.account.stack('shop/web');
    expect(await status()).toContain('prod: no status or cleanup run has completed yet');
    await sandbox.status();
    expect(await status()).toContain('prod: no cleanup run has completed yet');
    await sandbox.cleanup();
    expect(await status()).not.toMatch(/completed yet|was approved/);

    await sandbox.cli('approve', 'shop/web', '--yes');
    expect(await status()).toMatch(/prod: ingress:shop\/web was approved .* waits for cleanup/);
    await sandbox.cleanup();
    expect(await status()).not.toContain('was approved');
  });

  it('status leaves out an approval that has expired before any cleanup run saw it', async () => {
    const approved = async () => (await sandbox.cli('status', '--json')).json.clusters[0].approvals;
    await sandbox.configure({});
    await sandbox.account.stack('shop/web');
    await sandbox.cli('approve', 'shop/web', '--yes');
    expect(await approved()).toMatchObject([{ stack: 'ingress:shop/web' }]);
    const approval = await readApproval(sandbox.table, CLUSTER_ARN, 'ingress:shop/web');
    await sandbox.table.write(putApproval(CLUSTER_ARN, { ...approval, at: Date.now() - DAY }));
    expect(await approved()).toEqual([]);
  });

  it('repeats the region by which the warden was reached', async () => {
    await sandbox.configure({});
    await sandbox.account.stack('shop/web');
    await sandbox.cleanup();
    const elsewhere = { AWS_REGION: 'us-east-1' };
    const ending = /ingress-warden approve ingress:shop\/web --cluster \S+ --region eu-west-1$/m;
    expect((await sandbox.cli('status', '--region', 'eu-west-1', elsewhere)).stdout).toMatch(ending);
    const { json } = await sandbox.cli('status', '--region', 'eu-west-1', '--json', elsewhere);
    expect(json.clusters[0].findings[0].next).toMatch(ending);
  });

  it("repeats it in an error too, and the table in scan's command for a deleted cluster", async () => {
    const { account, deployment } = sandbox;
    expect((await sandbox.cli('explain', 'shop/web', '--region', 'eu-west-1')).stderr).toMatch(
      /ingress-warden cluster add NAME --region eu-west-1$/m,
    );
    await account.targetGroup({ ...lbcTags('shop/web'), 'elbv2.k8s.aws/cluster': 'old' });
    const { json } = await sandbox.cli('scan', '--json', '--prefix', '/other', '--table', deployment.table);
    expect(json.deadClusters.find(({ vpcId }) => vpcId === account.vpcId).command).toBe(
      `ingress-warden sweep --cluster old --vpc ${account.vpcId} --region eu-west-1 --prefix /other --table ${deployment.table}`,
    );
  });

  it('prints a tag that reads like a command as it is, in text and in a restored template', async () => {
    const tag = 'see ingress-warden history for why';
    const flags = ['--region', 'eu-west-1', '--table', sandbox.deployment.table];
    await enforce(sandbox);
    const stack = await sandbox.account.stack('shop/web');
    await sandbox
      .client(ElasticLoadBalancingV2)
      .addTags({ ResourceArns: [stack.ids[0]], Tags: [{ Key: 'next', Value: tag }] });
    expect((await sandbox.cli('explain', 'shop/web', ...flags)).stdout).toContain(`next=${tag}\n`);
    expect((await sandbox.cli('explain', 'shop/web', '--json', ...flags)).json.stacks[0].tags).toEqual({ next: tag });

    await sandbox.cli('approve', 'shop/web', '--yes');
    await sandbox.cleanup();
    const { Resources } = JSON.parse((await sandbox.cli('restore', 'shop/web', ...flags)).stdout);
    expect(Object.values(Resources).flatMap(({ Properties }) => Properties.Tags ?? [])).toContainEqual({
      Key: 'next',
      Value: tag,
    });
  });

  it('report leaves out what came after --until', async () => {
    await enforce(sandbox);
    await stuck(sandbox, 'shop/early');
    await sandbox.cleanup();
    const between = new Date(sandbox.clock.now() + 1000).toISOString();
    await stuck(sandbox, 'shop/late');
    await sandbox.cleanup();
    const deleted = async (...flags) =>
      (await sandbox.cli('report', '--json', ...flags)).json.deleted.map(({ object }) => object);
    expect([await deleted(), await deleted('--until', between)]).toEqual([
      ['ingress:shop/early', 'ingress:shop/late'],
      ['ingress:shop/early'],
    ]);
    expect(await sandbox.cli('report', '--until', '90d')).toMatchObject({ code: 2 });
  });

  it('cluster add and cluster grant read and apply through --context, and refuse that of another cluster', async () => {
    await installLbc(sandbox);
    await sandbox.configure({});
    sandbox.kube.server.access.clear();
    const kubeconfig = parse(readFileSync(writeKubeconfig(sandbox), 'utf8'));
    const [{ cluster }] = kubeconfig.clusters;
    const [{ context }] = kubeconfig.contexts;
    const other = 'arn:aws:eks:eu-west-1:123456789012:cluster/dev';
    kubeconfig.clusters.push({ name: other, cluster });
    kubeconfig.contexts.push({ name: 'bastion', context }, { name: 'dev', context: { ...context, cluster: other } });
    const env = { KUBECONFIG: join(sandbox.scratch, 'contexts.json') };
    writeFileSync(env.KUBECONFIG, JSON.stringify(kubeconfig));
    for (const command of [['add', 'prod'], ['grant']]) {
      const { stdout } = await sandbox.cli('cluster', ...command, '--context', 'bastion', env);
      expect(stdout).toMatch(/kubectl --context bastion apply.*ingress-warden-heal-lbc/s);
      expect(await sandbox.cli('cluster', ...command, '--context', 'dev', env)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('is for cluster dev'),
      });
    }
  });
});
