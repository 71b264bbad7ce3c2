import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { WARDEN_ROLE } from '../sandbox/deployment.js';
import { firstRequests } from '../sandbox/pager-duty.js';
import { start, until } from '../sandbox/processes.js';
import { sandboxSuite } from '../sandbox/suite.js';
import { expectGone, expectKept } from './helpers.js';
import { statusRuns } from './installs.js';

const STEPS = readFileSync('docs/guide.md', 'utf8')
  .split(/^## (?=\d)/m)
  .slice(1);

sandboxSuite('the guide', (sandbox) => {
  it('takes a broken cluster from a scan to healing', { timeout: 300_000 }, async () => {
    const { account, aws, kube } = sandbox;
    const cwd = mkdtempSync(join(sandbox.scratch, 'guide-'));
    // What npx does in a checkout.
    writeFileSync(join(cwd, 'npx'), '#!/bin/sh\nshift\nexec "$NODE" "$CLI" "$@"\n', { mode: 0o755 });
    const env = {
      ...sandbox.environment('operator'),
      PATH: [cwd, process.env.PATH].join(delimiter),
      HOME: cwd,
      NODE: process.execPath,
      CLI: resolve('dist/cli/ingress-warden.js'),
    };
    async function follow(number) {
      const [, script] = /```sh\n([^`]*)/.exec(STEPS[number - 1]);
      // The reader answers these commands' question at a terminal.
      const { code, stdout, stderr } = await start(
        'sh',
        ['-ec', script.replace(/ingress-warden (cluster set|approve) .*/g, '$& --yes')],
        env,
        { cwd },
      ).ended;
      expect(code, stdout + stderr).toBe(0);
      return stdout;
    }
    const tick = async (times) => {
      for (let count = 0; count < times; count++) await sandbox.tick();
    };
    aws.invoke = (event) => sandbox.deployment.invoke('Dispatch', event);
    const args = ['--publish-service=net/nginx', '--election-id=leader'];
    await kube.workload('net/nginx', { image: 'ingress-nginx/controller:v1.15.1', args });
    await kube.ingressClass('nginx', 'k8s.io/ingress-nginx');
    await kube.lease('net/leader', 'nginx-7d9f-x2x4k');
    await kube.service('net/nginx', { publishes: 'public.elb.example.com' });
    await kube.ingress('shop/web', { className: 'nginx' });
    const [leak, other] = [await account.stack('shop/spring-sale'), await account.stack('shop/other')];
    kube.server.access.delete(WARDEN_ROLE);

    expect(await follow(1)).toContain('leak  ingress:shop/spring-sale');
    // The sandbox has the deployment of step 2.
    await follow(3);
    await tick(5);
    const observed = await follow(4);
    expect(observed).toContain('status-drift  Ingress shop/web');
    expect(observed).toContain('ok      prod: A Role allows reading the pods of Deployment net/nginx');
    expect([
      await kube.addressOf('shop/web'),
      await kube.allows({ group: '', resource: 'services', verb: 'patch' }),
    ]).toEqual(['', false]);

    await follow(5);
    await statusRuns(sandbox, 2);
    expect(await kube.addressOf('shop/web')).toBe('public.elb.example.com');

    await follow(6);
    await sandbox.cleanup();
    await expectGone(sandbox, leak);
    await expectKept(sandbox, other);
    expect(await follow(7)).toContain('the sale is over');

    await follow(8);
    // An hour of runs, with gaps too short to restart the wait.
    for (let run = 0; run < 5; run++) {
      sandbox.advance(7);
      await sandbox.cleanup();
    }
    await expectGone(sandbox, other);

    // In the place of ingress-nginx, which answers a probe with its address.
    const answer = () =>
      until(
        'a probe',
        async () => {
          const { metadata } =
            (await kube.list('Ingress')).find((found) => found.metadata.namespace === 'ingress-warden') ?? {};
          return metadata && kube.publish('Ingress', `ingress-warden/${metadata.name}`, ['public.elb.example.com']);
        },
        90,
        250,
      );
    const answering = answer();
    expect(await follow(9)).toMatch(
      /ok +prod: A Role allows healing Deployment net\/nginx.*ok +prod: ingress-nginx .* answers a probe/s,
    );
    await answering;

    // The shell has the real time, by which the test page expires.
    sandbox.clock.ahead = 0;
    const answeringAgain = answer();
    expect(await follow(10)).toContain('shows the incident "(test): test page from ingress-warden"');
    await answeringAgain;
    const ofTest = firstRequests(sandbox).filter(({ payload }) => payload.class === 'test-page');
    expect(ofTest.map(({ event_action: action }) => action)).toEqual(['trigger', 'resolve']);
    expect([await follow(11), STEPS.length]).toEqual([expect.stringContaining('Resumed.'), 11]);
  });
});
