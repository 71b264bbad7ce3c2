import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import * as z from 'zod';
import { signEksToken } from '../../lib/aws/eks-token.js';
import { TIMING } from '../../lib/config/timing.js';
import { reconcileCleanup } from '../../lib/reconcilers/cleanup/reconciler.js';
import { putDocument, readDocument } from '../../lib/store/documents.js';
import { WriteGate } from '../../lib/store/gate.js';
import { Lease } from '../../lib/store/lease.js';
import { PauseWatch } from '../../lib/store/pauses.js';
import { FORMAT } from '../../lib/store/table.js';
import { Deadline } from '../../lib/util/deadline.js';
import { awsError } from '../sandbox/aws-proxy.js';
import { DROP, SILENCE, send } from '../sandbox/http.js';
import { CLUSTER_ARN } from '../sandbox/sandbox.js';
import { kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { enforce, expectGone, expectKept, stuck } from './helpers.js';

sandboxSuite('leases, tokens and faults', (sandbox) => {
  const key = { pk: 'cluster#test', sk: 'lease#test' };
  const acquire = (holder) =>
    Lease.acquire({
      table: sandbox.platform.table,
      key,
      holder,
      now: sandbox.clock.now(),
      deadline: new Deadline(sandbox.clock, TIMING.status),
    });
  const change = [{ put: { pk: 'cluster#test', sk: 'state' } }];

  it('accepts our token and the reference one, and no token for another cluster or secret', async () => {
    const { directUrl, certificate } = sandbox.kube.server;
    const statusWith = async (token, path = '/api/v1/services') =>
      (await send(directUrl + path, { ca: certificate, headers: { authorization: `Bearer ${token}` } })).status;
    const reference = (name) =>
      execFileSync(sandbox.programs['aws-iam-authenticator'], ['token', '-i', name, '--token-only'], {
        env: { ...sandbox.environment('warden'), AWS_ENDPOINT_URL: undefined, HOME: sandbox.scratch },
      })
        .toString()
        .trim();
    const ours = await signEksToken(sandbox.session('warden'), 'prod');
    const forged = {
      region: 'eu-west-1',
      credentials: async () => ({ accessKeyId: 'WARDEN', secretAccessKey: 'wrong' }),
    };
    expect([await statusWith(ours), await statusWith(reference('prod'))]).toEqual([200, 200]);
    expect([
      await statusWith(reference('other')),
      await statusWith(await signEksToken(sandbox.session('warden'), 'other')),
      await statusWith(await signEksToken(forged, 'prod')),
    ]).toEqual([401, 401, 401]);
    expect(await statusWith(ours, '/api/v1/secrets')).toBe(403);
  });

  it('gives ten simultaneous runs one holder and one delete call', async () => {
    await enforce(sandbox);
    const stack = await stuck(sandbox, 'shop/web');
    // This run gives notice of the deletion.
    await sandbox.cleanupOnce();
    sandbox.advance(5);
    const job = await sandbox.job();
    const reports = await Promise.all(Array.from({ length: 10 }, () => reconcileCleanup(sandbox.platform, job)));
    expect(reports.map(({ outcome }) => outcome).sort()).toEqual(['complete', ...Array(9).fill('skipped')]);
    expect(sandbox.writes.filter((write) => write === 'DeleteLoadBalancer')).toHaveLength(1);
    await expectGone(sandbox, stack);
  });

  it('lets a holder whose lease ran out write nothing, even if its own clock stood still', async () => {
    const old = await acquire('old');
    expect(await acquire('new')).toBeUndefined();
    sandbox.advance(1);
    const writer = new WriteGate({ write: async () => 'written' }).open({
      lease: old,
      pause: new PauseWatch(sandbox, { id: 'prod', arn: CLUSTER_ARN }),
      mode: 'enforce',
    });
    await expect(writer.write()).rejects.toThrow('deadline');
    await expect(old.write(change)).rejects.toThrow('deadline');

    const successor = await acquire('new');
    expect(successor.token).toBe(old.token + 1);
    sandbox.advance(-1);
    await expect(old.write(change)).rejects.toThrow('no longer ours');
    await old.release();
    expect(await acquire('third')).toBeUndefined();
    expect(await sandbox.table.query('cluster#test', 'state')).toEqual([]);
  });

  it('deletes nothing when a run wakes up after its lease', async () => {
    await enforce(sandbox);
    const stack = await stuck(sandbox, 'shop/web');
    sandbox.aws.intercept = ({ action, params }) =>
      void (action === 'TransactWriteItems' && JSON.stringify(params).includes('journal#') && sandbox.advance(5));
    await sandbox.cleanup();
    expect(sandbox.writes).toEqual([]);
    await expectKept(sandbox, stack);
  });

  it('recognises its own lease after a lost reply, and never repeats a token', async () => {
    let lost = false;
    sandbox.aws.intercept = async (_, answer) => {
      if (lost) return undefined;
      lost = true;
      await answer();
      return DROP;
    };
    const lease = await acquire('first');
    expect(lease.token).toBe(1);
    await lease.release();
    expect((await acquire('second')).token).toBe(2);
  });

  it('keeps a document that is bigger than a table item whole', async () => {
    const value = Array.from({ length: 30_000 }, () => crypto.randomUUID());
    const documentKey = { pk: 'large', sk: 'entry#1' };
    const lease = await acquire('writer');
    await lease.write(putDocument(documentKey, value));
    const stored = await readDocument(sandbox.table, documentKey, z.unknown());
    expect([stored.parts > 1, stored.value]).toEqual([true, value]);
    await lease.write(putDocument(documentKey, 'small', { oldParts: stored.parts }));
    expect(await sandbox.table.query('large', 'entry#')).toMatchObject([{ format: FORMAT, body: '"small"' }]);
  });

  it.each(['UpdateItem', 'Query', 'TransactWriteItems'])('deletes nothing while DynamoDB fails %s', async (failing) => {
    await enforce(sandbox);
    await sandbox.cleanup();
    const stack = await stuck(sandbox, 'shop/web');
    // The record is written first; let it pass, so that it is the journal that fails.
    sandbox.aws.intercept = (call) =>
      call.action === failing && !JSON.stringify(call.params).includes('"Item":{"pk":{"S":"records"')
        ? awsError(call, 'InternalServerError', 500)
        : undefined;
    await sandbox.cleanup().catch(() => {});
    expect(sandbox.writes).toEqual([]);
    sandbox.aws.intercept = undefined;
    await sandbox.cleanup();
    await expectGone(sandbox, stack);
  });

  it.each([
    ['stays silent', async () => SILENCE],
    ['stalls in the middle of a body', async (_, forward) => ({ ...(await forward()), stall: true })],
  ])('gives up on an API server that %s, and releases the lease', async (_, fault) => {
    await sandbox.configure({});
    sandbox.kube.server.intercept = fault;
    expect(said(await sandbox.status(), 'cluster-unreachable')).toContain('If its endpoint is private');
    sandbox.kube.server.intercept = undefined;
    expect(await sandbox.status()).toMatchObject({ outcome: 'complete', findings: [] });
  });

  it('reaches the same end when a deletion fails at each of its external calls in turn', {
    timeout: 300_000,
  }, async () => {
    await enforce(sandbox);
    await sandbox.cleanup();
    const { aws, kube } = sandbox;
    let calls = Number.POSITIVE_INFINITY;
    let stack;
    let finished = 0;
    for (let failAt = 1; failAt <= calls; failAt++) {
      stack ??= await stuck(sandbox, 'shop/web');
      aws.calls = [];
      calls = 0;
      // The call takes effect and then reports an error: the harder of the two ways to fail.
      const fault = (reply) => async (call, forward) =>
        ++calls === failAt ? forward().then(() => reply(call)) : undefined;
      aws.intercept = fault((call) => awsError(call, 'SandboxFault'));
      kube.server.intercept = fault(() => DROP);
      await sandbox.cleanup().catch(() => {});
      const reached = calls >= failAt;
      aws.intercept = kube.server.intercept = undefined;
      calls = reached ? Number.POSITIVE_INFINITY : 0;
      // A run that failed before its journal entry has begun nothing, and the next round goes on with its stack.
      if (!aws.calls.some(({ params }) => JSON.stringify(params).includes('journal#'))) {
        expect(aws.calls.filter(({ action }) => /^(Delete|Revoke)/.test(action))).toEqual([]);
        continue;
      }
      if (!(await kube.get('Ingress', 'shop/web'))) await expectGone(sandbox, stack);

      expect(kindsIn(await sandbox.cleanup()), `after a fault at call ${failAt}`).toEqual([]);
      await expectGone(sandbox, stack);
      expect(await kube.get('Ingress', 'shop/web')).toBeUndefined();
      aws.index.clear();
      stack = undefined;
      finished++;
    }
    expect(finished).toBeGreaterThan(20);
  });
});
