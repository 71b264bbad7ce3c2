import { mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, inject, it } from 'vitest';
import { REGION } from '../sandbox/aws-proxy.js';
import { writeKubeconfig } from '../sandbox/control-plane.js';
import { WARDEN_ROLE } from '../sandbox/deployment.js';
import { start } from '../sandbox/processes.js';
import { sandboxSuite } from '../sandbox/suite.js';
import { expectGone, expectKept } from './helpers.js';

const STEPS = readFileSync('docs/guide.md', 'utf8').split(/^## /m).slice(1);

sandboxSuite('the guide', (sandbox) => {
  it.skipIf(!inject('shared').programs?.hasClients)(
    'takes a broken cluster from a scan to healing',
    { timeout: 300_000 },
    async () => {
      const { account, aws, kube } = sandbox;
      const cwd = mkdtempSync(join(sandbox.scratch, 'guide-'));
      symlinkSync(resolve('rbac'), join(cwd, 'rbac'));
      // What npx does in a checkout.
      writeFileSync(join(cwd, 'npx'), '#!/bin/sh\nshift\nexec "$NODE" "$CLI" "$@"\n', { mode: 0o755 });
      const env = {
        ...sandbox.environment('operator'),
        PATH: `${cwd}:${process.env.PATH}`,
        HOME: cwd,
        NODE: process.execPath,
        CLI: resolve('dist/cli/ingress-warden.js'),
        AWS_DEFAULT_REGION: REGION,
        KUBECONFIG: writeKubeconfig(sandbox),
      };
      async function follow(number) {
        const [, script] = /```sh\n([^`]*)/.exec(STEPS[number - 1]);
        const { code, stdout, stderr } = await start('sh', ['-ec', script], env, { cwd }).ended;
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
      kube.isGranted = false;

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
      await sandbox.cleanup();
      await expectGone(sandbox, leak);
      await expectKept(sandbox, other);
      expect(await follow(6)).toContain('the sale is over');

      await follow(7);
      await sandbox.status();
      await sandbox.cleanup(12);
      expect(await kube.addressOf('shop/web')).toBe('public.elb.example.com');
      await expectGone(sandbox, other);

      expect(await follow(8)).toContain('ok      prod: A Role allows healing Deployment net/nginx');
      expect([await follow(9), STEPS.length]).toEqual([expect.stringContaining('Resumed.'), 9]);
    },
  );
});
