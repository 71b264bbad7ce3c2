import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { start } from '../sandbox/processes.js';
import { sandboxSuite } from '../sandbox/suite.js';
import { approveCandidate, enforce, expectGone } from './helpers.js';

sandboxSuite('printing a backup', (sandbox) => {
  const cli = (line) => sandbox.cli(...line.split(' '));

  async function deleteStack(stack) {
    await enforce(sandbox);
    await approveCandidate(sandbox, 'shop/web');
    await sandbox.cleanup(2);
    await expectGone(sandbox, stack);
  }

  it("history hides the values of a rule's header and query conditions, and restore has them", async () => {
    const { elb } = sandbox.account;
    const stack = await sandbox.account.stack('shop/web');
    const [{ ListenerArn }] = (await elb.describeListeners({ LoadBalancerArn: stack.arn })).Listeners;
    await elb.createRule({
      ListenerArn,
      Priority: 9,
      Conditions: [
        { Field: 'http-header', HttpHeaderConfig: { HttpHeaderName: 'X-Origin', Values: ['header-secret'] } },
        { Field: 'query-string', QueryStringConfig: { Values: [{ Key: 'token', Value: 'query-secret' }] } },
      ],
      Actions: [{ Type: 'forward', TargetGroupArn: stack.targets[0] }],
    });
    await deleteStack(stack);

    const { at } = (await sandbox.journal()).find(({ event }) => event === 'deleting');
    for (const line of ['history --json', `history --at ${at}`, `history --at ${at} --json`]) {
      const { stdout } = await cli(line);
      expect(stdout).not.toMatch(/header-secret|query-secret/);
      for (const shown of ['X-Origin', 'token', 'web.example.com', '(redacted)']) expect(stdout).toContain(shown);
    }
    expect((await cli('restore shop/web')).stdout).toMatch(/header-secret.*query-secret/s);
  });

  it('restore registers IP targets only when asked, and instances unless told not to', async () => {
    const { account } = sandbox;
    const stack = await account.stack('shop/web');
    const tags = { 'elbv2.k8s.aws/cluster': 'prod', 'ingress.k8s.aws/stack': 'shop/web' };
    const nodes = await account.targetGroup(tags, { TargetType: 'instance' });
    await account.elb.registerTargets({ TargetGroupArn: stack.targets[0], Targets: [{ Id: '10.0.0.7', Port: 80 }] });
    await account.elb.registerTargets({ TargetGroupArn: nodes, Targets: [{ Id: 'i-0abc1234', Port: 30080 }] });
    await deleteStack(stack);

    const targetsWith = async (flags) =>
      Object.values((await cli(`restore shop/web --json${flags}`)).json.Resources)
        .flatMap(({ Properties }) => Properties.Targets ?? [])
        .map(({ Id }) => Id)
        .sort();
    expect(await targetsWith('')).toEqual(['i-0abc1234']);
    expect(await targetsWith(' --ip-targets')).toEqual(['10.0.0.7', 'i-0abc1234']);
    expect(await targetsWith(' --no-targets')).toEqual([]);
    expect((await cli('restore shop/web')).stderr).toMatch(/Left out 1 IP target.*--ip-targets/);
    expect((await cli('restore shop/web --ip-targets --no-targets')).code).toBe(2);
  });

  it('restore fails unless its whole template is written', async () => {
    await deleteStack(await sandbox.account.stack('shop/web'));
    const file = join(sandbox.scratch, `${sandbox.account.vpcId}.json`);
    const inShell = (script) =>
      start('sh', ['-c', script], { ...sandbox.environment('operator'), NODE: process.execPath, FILE: file }).ended;
    const restore = 'exec "$NODE" dist/cli/ingress-warden.js restore shop/web';
    const failure = { code: 1, stderr: expect.stringContaining('could not be written in full') };

    if (existsSync('/dev/full')) expect(await inShell(`${restore} > /dev/full`)).toMatchObject(failure);
    // The limit on a file's size cuts the write short, as a disk that fills up does.
    expect(await inShell(`trap '' XFSZ; ulimit -f 1; ${restore} > "$FILE"`)).toMatchObject(failure);
    expect(await inShell(`${restore} > "$FILE"`)).toMatchObject({ code: 0 });
    expect(JSON.parse(readFileSync(file, 'utf8')).Resources).toHaveProperty('LoadBalancer1');

    const withClosedPipe = (...args) => {
      const running = sandbox.startCli(args);
      running.child.stdout.destroy();
      return running.ended;
    };
    expect(await withClosedPipe('restore', 'shop/web')).toMatchObject(failure);
    expect(await withClosedPipe('history')).toMatchObject({ code: 0 });
  });
});
