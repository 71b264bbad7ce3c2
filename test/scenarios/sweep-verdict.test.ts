import { join } from 'node:path';
import { expect, it } from 'vitest';
import { said, sandboxSuite } from '../sandbox/suite.js';
import { expectGone, expectKept } from './helpers.js';
import { installLbc } from './installs.js';

sandboxSuite("a sweep's verdict", (sandbox) => {
  const cli = (line) => sandbox.cli(...line.split(' '));
  const sweep = (name, more = '') => cli(`sweep --cluster ${name} --vpc ${sandbox.account.vpcId} --yes${more}`);
  const leakOf = (clusterTag) => sandbox.account.stack('shop/web', { clusterTag, bare: true });
  const autoModeTags = (name) => ({
    'eks:eks-cluster-name': 'prod',
    'ingress.eks.amazonaws.com/stack': name,
    'ingress.eks.amazonaws.com/resource': 'any',
  });
  const blockersOf = ({ json }) => json.blockers.map(({ object }) => object).sort();

  it.each(['deployed', 'standalone'])('fails for a typo beside a leak, and passes when repeated: %s', async (how) => {
    const journal = join(sandbox.scratch, `${sandbox.account.vpcId}.jsonl`);
    const flags = how === 'standalone' ? ` --standalone --journal ${journal}` : '';
    const [meant, other] = [await leakOf('ci-103'), await leakOf('ci-7')];
    const typo = await sweep('ci-130', flags);
    expect([typo.code, typo.stdout]).toEqual([
      1,
      expect.stringMatching(new RegExp(`${meant.arn}.*Found nothing`, 's')),
    ]);
    await expectKept(sandbox, meant, other);

    expect((await cli(`${/ingress-warden (sweep --cluster ci-103.*)/.exec(typo.stdout)[1]} --yes`)).code).toBe(0);
    await expectGone(sandbox, meant);
    expect(await sweep('ci-103', flags)).toMatchObject({ code: 0, stdout: expect.stringContaining('Found nothing') });
    await expectKept(sandbox, other);
  });

  it('passes after a clean teardown, beside living clusters', async () => {
    const { account } = sandbox;
    await installLbc(sandbox, '--cluster-name=lbc');
    await leakOf('prod');
    await leakOf('lbc');
    await account.registerTarget(await leakOf('self-managed'));
    expect(await sweep('ci-130', ' --json')).toMatchObject({ code: 0, json: { done: true, foundNothing: true } });
  });

  it("passes for a recorded cluster beside another's leak", async () => {
    await sandbox.configure({});
    await sandbox.cleanup();
    sandbox.aws.clusters.clear();
    await leakOf('ci-103');
    expect((await cli('sweep --cluster prod --yes')).code).toBe(0);
  });

  it('fails while anything of Auto Mode has no owner, and deletes none of it', async () => {
    const { account, kube } = sandbox;
    await sandbox.configure({});
    const live = await account.balancer(autoModeTags('shop/live'));
    await kube.ingress('shop/live', { className: 'auto', publishes: live.dnsName });
    expect((await cli('sweep --cluster prod --yes')).code).toBe(0);

    const moved = await account.balancer(autoModeTags('shop/moved'));
    await kube.ingress('shop/moved', { className: 'nginx', publishes: 'nginx.example.com' });
    const targetGroup = await account.targetGroup(autoModeTags('shop/targets'));
    const group = await account.securityGroup(autoModeTags('shop/group'));
    const ours = await leakOf('prod');
    const swept = await cli('sweep --cluster prod --yes --json');
    const leaks = ['auto-mode:shop/group', 'auto-mode:shop/moved', 'auto-mode:shop/targets'];
    expect([swept.code, blockersOf(swept)]).toEqual([1, leaks]);
    expect(said({ findings: swept.json.blockers }, 'leak', leaks[0])).toContain(`--group-id ${group}`);
    await expectGone(sandbox, ours);
    await expectKept(sandbox, live, moved, { ids: [targetGroup, group] });
    expect(said(await sandbox.cleanup(), 'leak', 'auto-mode:shop/targets')).toContain(targetGroup);
  });

  it("fails for a deleted cluster's Auto Mode load balancer, and not for a group that it removes", async () => {
    const { account } = sandbox;
    const group = await account.securityGroup(autoModeTags('shop/group'));
    const left = await account.balancer(autoModeTags('shop/web'));
    sandbox.aws.clusters.clear();
    const swept = await sweep('prod', ' --json');
    expect([swept.code, blockersOf(swept)]).toEqual([1, expect.arrayContaining(['auto-mode:shop/web'])]);
    expect(blockersOf(swept)).not.toContain('auto-mode:shop/group');
    await expectGone(sandbox, { ids: [group] });

    await account.deleteStack(left);
    expect((await sweep('prod')).code).toBe(0);
  });
});
