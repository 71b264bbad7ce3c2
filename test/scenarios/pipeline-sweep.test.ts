import { join } from 'node:path';
import { expect, it } from 'vitest';
import { KEEP_TAG } from '../../lib/aws/tags.js';
import { aliasTo } from '../sandbox/dns.js';
import { until } from '../sandbox/processes.js';
import { said, sandboxSuite } from '../sandbox/suite.js';
import { ageTraffic, expectGone, expectKept } from './helpers.js';

sandboxSuite('a standalone sweep in a pipeline', (sandbox) => {
  const sweep = (...more) => {
    const { vpcId } = sandbox.account;
    const journal = join(sandbox.scratch, `${vpcId}.jsonl`);
    return ['sweep', '--cluster', 'prod', '--vpc', vpcId, '--standalone', '--yes', '--journal', journal, ...more];
  };
  const requests = (stack, minutesAgo) =>
    sandbox.account.traffic(stack, 'RequestCount', 3, Date.now() - minutesAgo * 60_000);

  async function lastUsedThreeMinutesAgo() {
    const stack = await sandbox.account.stack('shop/web', { bare: true });
    await requests(stack, 3);
    return stack;
  }

  it('waits for 15 minutes without traffic once the cluster is gone, says until when, and then deletes', async () => {
    const stack = await lastUsedThreeMinutesAgo();
    sandbox.aws.clusters.clear();
    const sweeping = sandbox.startCli(sweep());
    const waiting = /Waiting on ingress:shop\/web: .*needs 15m without traffic.* until (\S+)\n/;
    await until('the sweep to wait', () => waiting.test(sweeping.output.stderr));
    const minutesLeft = (Date.parse(waiting.exec(sweeping.output.stderr)[1]) - Date.now()) / 60_000;
    expect(minutesLeft).toBeGreaterThan(10);
    await expectKept(sandbox, stack);

    ageTraffic(sandbox, 14);
    expect((await sweeping.ended).code).toBe(0);
    await expectGone(sandbox, stack);
  });

  it('deletes nothing when requests go on while it waits', async () => {
    const stack = await lastUsedThreeMinutesAgo();
    sandbox.aws.clusters.clear();
    const sweeping = sandbox.startCli(sweep());
    await until('the sweep to wait', () => sweeping.output.stderr.includes('Waiting on'));
    await requests(stack, 0.05);
    // The first requests are now too old to count, and the new ones are not.
    ageTraffic(sandbox, 13);
    await until('the sweep to see the new requests', () => /served traffic 1[234]m/.test(sweeping.output.stderr));
    sweeping.child.kill('SIGINT');
    await sweeping.ended;
    await expectKept(sandbox, stack);
  });

  it('fails at once when its timeout is too short to wait, and advises no approval', async () => {
    const stack = await lastUsedThreeMinutesAgo();
    sandbox.aws.clusters.clear();
    const { code, stdout, stderr } = await sandbox.cli(...sweep('--timeout', '5m'));
    expect([code, stdout]).toEqual([1, expect.stringContaining('a --timeout that reaches it')]);
    expect(stdout + stderr).not.toMatch(/approv/);
    await expectKept(sandbox, stack);
  });

  it('does not wait for a stack of a living cluster that can still serve', async () => {
    const stack = await lastUsedThreeMinutesAgo();
    await sandbox.account.registerTarget(stack);
    const { code, stdout, stderr } = await sandbox.cli(...sweep());
    expect([code, stdout]).toEqual([1, expect.stringContaining('Stop any traffic')]);
    expect(stdout + stderr).not.toMatch(/approv|Waiting on/);
    await expectKept(sandbox, stack);
  });

  it('says why a kept stack keeps the VPC, and what to do about a DNS record', async () => {
    const { account, aws } = sandbox;
    const kept = await account.stack('shop/kept', { bare: true, tags: { [KEEP_TAG]: 'true' } });
    const pointedAt = await account.stack('shop/web', { bare: true });
    await account.dns.add({ Name: 'shop.example.com', ...aliasTo(pointedAt.dnsName) });
    aws.clusters.clear();
    const { code, json, stdout, stderr } = await sandbox.cli(...sweep('--json'));
    const blockers = { findings: json.blockers };
    expect([code, said(blockers, 'kept'), said(blockers, 'leak-held')]).toEqual([
      1,
      expect.stringContaining(`AWS cannot delete ${account.vpcId} while the stack is in it`),
      expect.stringMatching(/shop\.example\.com.*run the sweep again/s),
    ]);
    expect(stdout + stderr).not.toMatch(/approv|No action is needed/);
    await expectKept(sandbox, kept, pointedAt);
  });
});
