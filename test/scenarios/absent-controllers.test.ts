import { expect, it } from 'vitest';
import { criticalIn, kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { afterStallAfter, grantHealing, installNginx, PUBLIC, statusRuns } from './installs.js';

sandboxSuite('a controller that is scaled to zero or deleted', (sandbox) => {
  const HEALING = { heal: { mode: 'enforce', dataPlane: true }, probe: { every: 'off' } };
  const scale = (replicas) => sandbox.kube.patch('Deployment', 'net/nginx', { spec: { replicas } });
  const expire = () => sandbox.kube.lease('net/leader', 'nginx-7d9f-x2x4k', { fresh: false });

  async function start(status = { discover: true }) {
    await installNginx(sandbox);
    await sandbox.kube.lease('net/leader', 'nginx-7d9f-x2x4k');
    await sandbox.kube.ingress('shop/web', { className: 'nginx', publishes: PUBLIC });
    await sandbox.configure({ ...HEALING, status });
    await grantHealing(sandbox, 'net/nginx');
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
  }

  it('pages nobody and gets no restart at zero, and has time to start again', async () => {
    await start();
    await scale(0);
    await expire();
    const atZero = await statusRuns(sandbox, 2);
    expect([kindsIn(atZero), criticalIn(atZero), sandbox.writes]).toEqual([['no-controller'], [], []]);
    expect(said(atZero, 'no-controller')).toContain('-n net scale deployment/nginx --replicas=2');

    sandbox.advance(600);
    await scale(1);
    await sandbox.configure({ status: { discover: true } });
    for (let run = 0; run < 2; run++) expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
    expect(kindsIn(await statusRuns(sandbox, 2))).toEqual(['no-leader']);
  });

  it('does not hide the stall of the install that runs', async () => {
    const args = ['/nginx-ingress-controller', '--election-id=old', '--publish-service=net/old'];
    await sandbox.kube.workload('a/old', { args, spec: { replicas: 0 } });
    await start({ discover: true, mode: 'observe' });
    await sandbox.kube.ingress('shop/new', { className: 'nginx' });
    expect(said(await afterStallAfter(sandbox), 'stalled-leader')).toContain('deployment/nginx');
  });

  it.each([
    ['discovered', { discover: true }],
    ['configured', { classes: { nginx: { publishService: 'net/nginx', lease: 'net/leader' } } }],
  ])('is one finding when a %s one is deleted, until its class has no Ingress', async (_, status) => {
    const { kube } = sandbox;
    await start(status);
    await sandbox.configure({ status });
    await expire();
    expect(kindsIn(await statusRuns(sandbox, 4))).toEqual(['no-leader']);
    await kube.delete('Deployment', 'net/nginx');
    await kube.delete('Service', 'net/nginx');
    await kube.delete('IngressClass', 'nginx');
    await kube.ingress('shop/new', { className: 'nginx' });
    const report = await statusRuns(sandbox, 2);
    expect([kindsIn(report), criticalIn(report)]).toEqual([['no-controller'], ['no-controller']]);
    expect(said(report, 'no-controller')).toMatch(
      /No controller serves 2 Ingresses.*was deleted.*shop\/new, shop\/web/s,
    );
    expect(sandbox.published.map(({ message }) => message).join()).not.toContain('"resolved"');

    for (const id of ['shop/web', 'shop/new']) await kube.delete('Ingress', id);
    expect(kindsIn(await statusRuns(sandbox, 1))).not.toContain('no-controller');
  });

  it('counts an Ingress whose class is named like a property of every object', async () => {
    const { kube } = sandbox;
    const args = ['/nginx-ingress-controller', '--ingress-class=constructor', '--publish-service=net/nginx'];
    await kube.service('net/nginx', { publishes: PUBLIC });
    await kube.workload('net/nginx', { args });
    await kube.ingress('shop/web', { annotations: { 'kubernetes.io/ingress.class': 'constructor' } });
    await sandbox.configure({ status: { discover: true } });
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
    await kube.delete('Deployment', 'net/nginx');
    sandbox.advance(3);
    expect(kindsIn(await statusRuns(sandbox, 2))).toEqual(['no-controller']);
  });

  it('is no finding once a successor that is not known publishes its own Service', async () => {
    const { kube } = sandbox;
    await start();
    await kube.service('net/next', { publishes: 'next.example.com' });
    await kube.publish('Ingress', 'shop/web', ['next.example.com']);
    await expire();
    for (const kind of ['Deployment', 'Service']) await kube.delete(kind, 'net/nginx');
    expect(kindsIn(await statusRuns(sandbox, 2))).toEqual([]);
  });

  it("gives way to an entry that names its successor's Service", async () => {
    const { kube } = sandbox;
    await start();
    await expire();
    for (const kind of ['Deployment', 'Service']) await kube.delete(kind, 'net/nginx');
    await kube.service('net/next', { publishes: 'next.example.com' });
    await sandbox.configure({ status: { classes: { nginx: { publishService: 'net/next' } } } });
    const report = await statusRuns(sandbox, 3);
    expect([kindsIn(report), await kube.addressOf('shop/web')]).toEqual([[], 'next.example.com']);
  });

  it("takes an Auto Mode Ingress with the annotation alb for no missing controller's", async () => {
    const { kube } = sandbox;
    await kube.delete('IngressClass', 'alb');
    await kube.ingressClass('alb', 'eks.amazonaws.com/alb');
    await kube.ingress('shop/web', { className: 'alb', annotations: { 'kubernetes.io/ingress.class': 'alb' } });
    await sandbox.configure({});
    expect(kindsIn(await afterStallAfter(sandbox))).toEqual([]);
  });
});
