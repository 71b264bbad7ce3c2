import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { expect, it } from 'vitest';
import { readApprovals } from '../../lib/store/approvals.js';
import { awsError } from '../sandbox/aws-proxy.js';
import { CLUSTER_ARN } from '../sandbox/sandbox.js';
import { sandboxSuite } from '../sandbox/suite.js';
import { expectGone, expectKept } from './helpers.js';

sandboxSuite('a command that is interrupted or fails', (sandbox) => {
  const NAMES = ['shop/a', 'shop/b', 'shop/c'];
  const APPROVE = `approve ${NAMES.join(' ')} --yes`;
  const cli = (line) => sandbox.cli(...line.split(' '));
  const approved = async () => [...(await readApprovals(sandbox.table, CLUSTER_ARN)).keys()];
  const storesApproval = ({ action, params }) =>
    action === 'TransactWriteItems' && JSON.stringify(params).includes('approval#');

  async function leaks() {
    await sandbox.configure({});
    return pMap(NAMES, (name) => sandbox.account.stack(name, { bare: true }), { concurrency: 1 });
  }

  /** Sends the signal while the first call that `isMoment` picks is under way. */
  async function interrupted(line, signal, isMoment) {
    const running = sandbox.startCli(line.split(' '));
    sandbox.aws.intercept = async (call) => {
      if (!isMoment(call)) return;
      sandbox.aws.intercept = undefined;
      running.child.kill(signal);
      await sleep(300);
    };
    return running.ended;
  }

  it('approves nothing after Ctrl-C', async () => {
    const stacks = await leaks();
    const ended = await interrupted(APPROVE, 'SIGINT', ({ service }) => service === 'route53');
    expect(ended).toMatchObject({ code: 130, stderr: expect.stringContaining('before any change') });
    await sandbox.cleanup(2);
    await expectKept(sandbox, ...stacks);

    // Two names for one stack are one approval.
    expect((await cli(`${APPROVE} ${stacks[0].arn}`)).code).toBe(0);
    await sandbox.cleanup(2);
    await expectGone(sandbox, ...stacks);
  });

  it('names the approvals that were stored as Ctrl-C came, with a command that withdraws them', async () => {
    const stacks = await leaks();
    const { code, stderr } = await interrupted(APPROVE, 'SIGINT', storesApproval);
    expect([code, (await approved()).length]).toEqual([130, 3]);
    expect(stderr).toContain('approved ingress:shop/a, ingress:shop/b, ingress:shop/c');
    expect(stderr).not.toContain('run the command again');
    expect((await cli(/ingress-warden (approve .* --withdraw)/.exec(stderr)[1])).code).toBe(0);
    await sandbox.cleanup(2);
    await expectKept(sandbox, ...stacks);
  });

  it('stores no approval if one cannot be stored', async () => {
    await leaks();
    sandbox.aws.intercept = (call) =>
      storesApproval(call) && JSON.stringify(call.params).includes('shop/c')
        ? awsError(call, 'ValidationException')
        : undefined;
    const { code, json } = await cli(`${APPROVE} --json`);
    expect([code, json.changes, await approved()]).toEqual([1, undefined, []]);
  });

  it('says so when a write may have succeeded', async () => {
    await leaks();
    sandbox.aws.intercept = async (call, answer) =>
      storesApproval(call) ? answer().then(() => awsError(call, 'InternalServerError', 500)) : undefined;
    const { code, json } = await cli(`${APPROVE} --json`);
    expect([code, json.changes, (await approved()).length]).toEqual([
      1,
      [expect.stringMatching(/^Unconfirmed: approved .* --withdraw$/)],
      3,
    ]);
  });

  it.each(['SIGINT', 'SIGHUP'])('a sweep names what it deleted before %s, and frees its lease', async (signal) => {
    const stacks = await leaks();
    const isDelete = ({ action }) => action === 'DeleteLoadBalancer';
    const { code, stdout } = await interrupted('sweep --cluster prod --yes --json', signal, isDelete);
    const ids = stacks.flatMap((stack) => stack.ids);
    const left = await sandbox.account.left({ ids });
    const gone = ids.filter((id) => !left.includes(id));
    expect([code, gone.length]).toEqual([130, 1]);
    expect(JSON.parse(stdout).changes).toEqual([expect.stringContaining(`deleted ${gone[0]}`)]);

    expect((await cli('sweep --cluster prod --yes --timeout 10s')).code).toBe(0);
    await expectGone(sandbox, ...stacks);
  });
});
