import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { DROP } from '../sandbox/http.js';
import { freePort, until } from '../sandbox/processes.js';
import { criticalIn, kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { FINALIZER } from './helpers.js';
import { grantHealing, installLbc, statusRuns } from './installs.js';

sandboxSuite("LBC's webhooks, while its leader is well", (sandbox) => {
  const dryRuns = () => sandbox.kube.server.calls.filter(({ url }) => url.includes('dryRun=All'));

  async function start(settings) {
    await installLbc(sandbox);
    await sandbox.configure(settings);
    const { dnsName } = await sandbox.account.stack('shop/web');
    await sandbox.kube.ingress('shop/web', { className: 'alb', finalizers: [FINALIZER], publishes: dnsName });
  }

  /** Registers a webhook that cannot be called, and waits until the API server tries it on an object. */
  async function breakWebhook(
    name,
    rule = { apiGroups: ['networking.k8s.io'], resources: ['ingresses'] },
    [kind, id] = ['Ingress', 'shop/web'],
  ) {
    const { kube } = sandbox;
    const webhook = {
      name,
      clientConfig: { url: `https://127.0.0.1:${await freePort()}` },
      rules: [{ ...rule, apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'] }],
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
    };
    await kube.create('ValidatingWebhookConfiguration', 'broken', { webhooks: [webhook] });
    const isAdmitted = () =>
      kube.patch(kind, id, {}).then(
        () => true,
        () => false,
      );
    await until('the webhook', async () => !(await isAdmitted()));
    async function mend() {
      await kube.delete('ValidatingWebhookConfiguration', 'broken');
      await until('the webhook to go', isAdmitted);
    }
    sandbox.untilReset.push(mend);
    return mend;
  }

  it('are tried every five minutes with default settings, and in every run while they are down', async () => {
    await start({});
    await statusRuns(sandbox, 6);
    expect(dryRuns()).toHaveLength(2);
    const mend = await breakWebhook('vingress.elbv2.k8s.aws');
    expect(said(await statusRuns(sandbox, 5), 'webhook-down')).toMatch(/vingress.elbv2.k8s.aws.*caBundle/s);
    await mend();
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
    expect(sandbox.writes).toEqual([]);
  });

  it('are tried with an Ingress too when probes are on, under a grant that cannot edit one', async () => {
    await start({ status: { mode: 'observe' }, probe: { every: '5m' } });
    await grantHealing(sandbox, 'platform/lbc');
    await breakWebhook('vingress.elbv2.k8s.aws');
    expect(criticalIn(await statusRuns(sandbox, 1))).toEqual(['webhook-down']);
  });

  it('are tried with a Service when probes are on', async () => {
    await start({ probe: { every: '5m' } });
    await grantHealing(sandbox, 'platform/lbc');
    await breakWebhook('mservice.elbv2.k8s.aws', { apiGroups: [''], resources: ['services'] }, [
      'Service',
      'ingress-warden/ingress-warden-probe',
    ]);
    expect(said(await statusRuns(sandbox, 1), 'webhook-down')).toMatch(
      /mservice.elbv2.k8s.aws does not answer.*connection refused/s,
    );
  });

  it('are not tried under a read-only grant', async () => {
    await start({ status: { mode: 'observe' } });
    expect([kindsIn(await statusRuns(sandbox, 1)), dryRuns()]).toEqual([[], []]);
  });

  it("are not blamed for somebody else's webhook that is down", async () => {
    await start({});
    await breakWebhook('validate.kyverno.svc-fail');
    expect(kindsIn(await statusRuns(sandbox, 2))).toEqual([]);
  });

  it("are not blamed for somebody else's slow webhook that fails open, nor for a dry run with no answer", async () => {
    const { server } = sandbox.kube;
    await start({});
    // Longer than the timeout of the run's other calls.
    server.intercept = async ({ url }) => void (url.includes('dryRun') && (await sleep(7000)));
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
    sandbox.advance(5);
    server.intercept = ({ url }) => (url.includes('dryRun') ? DROP : undefined);
    const report = await statusRuns(sandbox, 1);
    expect([report.outcome, kindsIn(report)]).toEqual(['complete', ['read-failing']]);
  });
});
