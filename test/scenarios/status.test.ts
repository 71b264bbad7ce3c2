import { expect, it } from 'vitest';
import { DROP, SILENCE } from '../sandbox/http.js';
import { until } from '../sandbox/processes.js';
import { kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { startTraefik } from '../sandbox/traefik.js';
import { enforce, FINALIZER, memberOf, stuck } from './helpers.js';

const PUBLIC = 'public.elb.example.com';
const PRIVATE = 'private.elb.example.com';
const LEASE = 'net/leader';

sandboxSuite('status and health', (sandbox) => {
  const addressOf = (id) => sandbox.kube.addressOf(id);
  const ingress = (id, options) => sandbox.kube.ingress(id, { className: 'nginx', ...options });
  const statusWrites = () => sandbox.writes.filter((write) => write.includes('/status'));
  // The API server writes Events too, such as a passing complaint about a new Service's cluster IP.
  const wardensEvents = async () =>
    (await sandbox.kube.list('Event')).filter(({ source }) => source.component === 'ingress-warden');
  async function nginx(status = {}, classes = {}) {
    await sandbox.configure({
      status: {
        repairAfter: '0s',
        classes: { nginx: { publishService: 'net/nginx', lease: LEASE }, ...classes },
        ...status,
      },
    });
    if (!(await sandbox.kube.get('Service', 'net/nginx')))
      await sandbox.kube.service('net/nginx', { publishes: PUBLIC, spec: { selector: { app: 'nginx' } } });
  }
  const minuteLater = () => {
    sandbox.advance(1);
    return sandbox.status();
  };

  it('picks the class by field, annotation or default', async () => {
    const { kube } = sandbox;
    await nginx({}, { edge: { addresses: ['Edge.Example.com', '192.0.2.1', '2001:DB8:0::1'], classless: true } });
    await ingress('shop/field', { publishes: 'stale.example.com' });
    await kube.ingress('shop/annotation', { annotations: { 'kubernetes.io/ingress.class': 'nginx' } });
    await kube.ingress('shop/classless');
    const { dnsName } = await sandbox.account.stack('shop/albs');
    await kube.ingress('shop/albs', { finalizers: [FINALIZER], publishes: dnsName });
    await sandbox.status();
    expect(await Promise.all(['shop/field', 'shop/annotation', 'shop/classless', 'shop/albs'].map(addressOf))).toEqual([
      PUBLIC,
      PUBLIC,
      'edge.example.com 192.0.2.1 2001:db8::1',
      dnsName,
    ]);
  });

  it('leaves alone an Ingress that is unconfigured, ignored, terminating or of two classes', async () => {
    const { kube } = sandbox;
    await nginx();
    await ingress('shop/unconfigured', { className: 'constructor' });
    await ingress('shop/ignored', { annotations: { 'ingress-warden/ignore': 'true' } });
    await ingress('shop/terminating', { finalizers: ['example.com/x'] });
    await kube.delete('Ingress', 'shop/terminating');
    await ingress('shop/conflict');
    await kube.patch('Ingress', 'shop/conflict', {
      metadata: { annotations: { 'kubernetes.io/ingress.class': 'edge' } },
    });
    expect([kindsIn(await sandbox.status()), sandbox.writes]).toEqual([['class-conflict'], []]);
  });

  it('writes only the status and its precondition, and leaves an Event', async () => {
    const { kube } = sandbox;
    await nginx();
    await ingress('shop/web');
    await sandbox.status();
    expect(JSON.parse(kube.server.calls.find(({ url }) => url.includes('/web/status')).body)).toEqual({
      metadata: { resourceVersion: expect.any(String) },
      status: { loadBalancer: { ingress: [{ hostname: PUBLIC }] } },
    });
    expect(await wardensEvents()).toMatchObject([{ reason: 'StatusRepaired' }]);
  });

  it('says how to restart a controller that has no Lease', async () => {
    await nginx();
    await ingress('shop/web');
    expect(said(await sandbox.status(), 'not-reporting', 'class nginx')).toContain(
      '-n net rollout restart deployment,daemonset,statefulset -l app=nginx',
    );
  });

  it('leaves a rejected Ingress alone until its spec changes, even after the Event has expired', async () => {
    const { kube } = sandbox;
    await nginx();
    await ingress('shop/rejected');
    await kube.event('shop/rejected', 'Warning', 'Rejected', 'host is taken');
    expect(kindsIn(await sandbox.status())).toEqual(['ingress-rejected']);
    await kube.delete('Event', 'shop/rejected.rejected');
    await minuteLater();
    expect(statusWrites()).toEqual([]);
    await kube.patch('Ingress', 'shop/rejected', { spec: { tls: [{ secretName: 'fixed' }] } });
    await minuteLater();
    expect(await addressOf('shop/rejected')).toBe(PUBLIC);
  });

  it('writes nothing in observe mode, for which the observing ClusterRole is enough', async () => {
    await nginx({ mode: 'observe' });
    await sandbox.kube.grant('observe');
    await ingress('shop/web');
    expect(said(await sandbox.status(), 'status-drift')).toContain(PUBLIC);
    expect([(await sandbox.cleanup()).outcome, sandbox.writes]).toEqual(['complete', []]);
    await nginx();
    expect(said(await sandbox.status(), 'cluster-forbidden')).toContain('patch ingresses/status');
  });

  it('hurries only an empty status when the Lease has expired', async () => {
    await nginx({ repairAfter: '2m' });
    await sandbox.kube.lease(LEASE, 'nginx-a', { fresh: false });
    await ingress('shop/empty');
    await ingress('shop/stale', { publishes: 'old.example.com' });
    await sandbox.status();
    expect([await addressOf('shop/empty'), await addressOf('shop/stale')]).toEqual([PUBLIC, 'old.example.com']);
    await minuteLater().then(minuteLater);
    expect(await addressOf('shop/stale')).toBe(PUBLIC);
  });

  it("clears no Ingress while the controller's Service has no address", async () => {
    await nginx({ stallAfter: '5m' });
    await ingress('shop/web', { publishes: PUBLIC });
    await sandbox.kube.publish('Service', 'net/nginx', []);
    expect(kindsIn(await sandbox.status())).toEqual(['source-unavailable']);
    await sandbox.kube.publish('Service', 'net/nginx', [PUBLIC]);
    expect([kindsIn(await minuteLater()), sandbox.writes, sandbox.published]).toEqual([[], [], []]);
  });

  it('restores wiped addresses, but not one that the new leader fills between our read and our write', async () => {
    await nginx();
    for (const id of ['shop/a', 'shop/b'])
      await ingress(id, { publishes: PUBLIC }).then(() => sandbox.kube.publish('Ingress', id, []));
    sandbox.kube.server.intercept = async ({ url }) =>
      void (url.includes('/b/status') && (await sandbox.kube.publish('Ingress', 'shop/b', ['new.example.com'])));
    expect((await sandbox.status()).outcome).toBe('complete');
    expect([await addressOf('shop/a'), await addressOf('shop/b')]).toEqual([PUBLIC, 'new.example.com']);
  });

  it.each(['writes again', 'is replaced'])(
    'names a leader that looks perfect but does nothing, until it %s',
    async (cure) => {
      const { kube } = sandbox;
      await nginx();
      await kube.lease(LEASE, 'nginx-a', { fresh: false });
      expect([kindsIn(await sandbox.status()), kindsIn(await minuteLater())]).toEqual([[], ['no-leader']]);
      await kube.lease(LEASE, 'nginx-a');
      expect(kindsIn(await minuteLater())).toEqual([]);
      await ingress('shop/web');
      await minuteLater();
      expect(await addressOf('shop/web')).toBe(PUBLIC);
      sandbox.advance(60);
      expect(said(await sandbox.status(), 'stalled-leader')).toMatch(
        /traffic may fail[\s\S]*since 20.*shop\/web[\s\S]*-n net rollout restart/,
      );
      await (cure === 'is replaced'
        ? kube.lease(LEASE, 'nginx-b', { transitions: 1 })
        : ingress('shop/new', { publishes: PUBLIC }));
      expect(kindsIn(await minuteLater())).toEqual([]);
    },
  );

  it('notices unstable leadership, until it has been calm for a quarter of an hour', async () => {
    await nginx();
    for (const transitions of [0, 2, 4])
      await sandbox.kube.lease(LEASE, `pod-${transitions}`, { transitions }).then(minuteLater);
    expect(said(await minuteLater(), 'unstable-leadership')).toContain('logs pod-4');
    sandbox.advance(15);
    expect(kindsIn(await sandbox.status())).toEqual([]);
  });

  it('notices a Lease holder that serves the other class', async () => {
    const { kube } = sandbox;
    await nginx({}, { private: { publishService: 'net/private' } });
    await kube.service('net/private', { publishes: PRIVATE });
    await kube.lease(LEASE, 'pod-4');
    await kube.create(
      'EndpointSlice',
      'net/private-1',
      { addressType: 'IPv4', endpoints: [{ addresses: ['10.0.0.1'], targetRef: { kind: 'Pod', name: 'pod-4' } }] },
      { labels: { 'kubernetes.io/service-name': 'private' } },
    );
    await ingress('shop/web');
    const report = await sandbox.status();
    expect([kindsIn(report), said(report, 'shared-lock')]).toEqual([
      ['shared-lock'],
      expect.stringContaining('pod pod-4, which serves class private'),
    ]);
    kube.server.intercept = ({ url }) => (url.includes('/endpointslices') ? { status: 403, body: 'no' } : undefined);
    expect(kindsIn(await minuteLater())).toEqual(['missing-permission', 'shared-lock']);
  });

  it('never becomes the third writer between two installs, and leaves a fight within five rounds', async () => {
    const { kube } = sandbox;
    const classes = { private: { publishService: 'net/private' } };
    await nginx({}, classes);
    await kube.service('net/private', { publishes: PRIVATE });
    await ingress('shop/admin', { className: 'private' });
    const round = (address) => kube.publish('Ingress', 'shop/admin', [address], 'nginx-public').then(minuteLater);
    for (const address of [PUBLIC, PRIVATE]) await round(address);
    expect(said(await round(PUBLIC), 'address-contested')).toContain('Service net/nginx');
    expect(statusWrites()).toEqual([]);

    await nginx({ takeOver: true }, classes);
    for (let count = 0; count < 3; count++) await round(PUBLIC);
    expect(said(await round(PUBLIC), 'status-fight')).toContain('field manager: nginx-public');
    for (const address of [PRIVATE, PUBLIC, PUBLIC]) await round(address);
    expect(statusWrites()).toHaveLength(3);
    sandbox.advance(30);
    await sandbox.status();
    expect(await addressOf('shop/admin')).toBe(PRIVATE);
    expect(kube.server.calls.filter(({ url, body }) => url.includes('/status') && body.includes(PUBLIC))).toEqual([]);
  });

  it.each(['has a Lease', 'is uninstalled'])(
    'remembers a stuck deletion that cleanup finished, if the AWS controller %s',
    async (how) => {
      await enforce(sandbox);
      if (how === 'has a Lease') await sandbox.kube.lease('lbc/aws-load-balancer-controller-leader', 'lbc-a_1');
      await stuck(sandbox, 'shop/web');
      sandbox.advance(5);
      expect(kindsIn(await sandbox.status())).toEqual([how === 'has a Lease' ? 'stalled-leader' : 'not-reporting']);
      await sandbox.cleanup();
      expect(kindsIn(await sandbox.status())).toEqual(how === 'has a Lease' ? ['stalled-leader'] : []);
    },
  );

  it('guesses nothing behind a ClusterIP Service, and writes fixed addresses', async () => {
    await sandbox.kube.service('net/nginx', { spec: { type: 'ClusterIP' } });
    await nginx();
    await ingress('shop/web');
    expect([said(await sandbox.status(), 'source-unavailable'), await addressOf('shop/web')]).toEqual([
      expect.stringContaining('ClusterIP'),
      '',
    ]);
    await nginx({}, { nginx: { publishService: 'net/nginx', addresses: 'edge.example.com' } });
    await sandbox.status();
    expect(await addressOf('shop/web')).toBe('edge.example.com');
  });

  it('publishes an ALB only for the Ingresses that it routes, and lets a configured class decide', async () => {
    const { kube, account } = sandbox;
    await nginx();
    const group = await account.stack('team', { members: ['a/routed', 'a/moved'] });
    const [alb, frontend] = [await account.stack('shop/web'), await account.stack('shop/web', { type: 'network' })];
    await (await sandbox.openAccount()).stack('shop/elsewhere', { name: 'in-another-vpc' });
    sandbox.aws.frozenIndex = true;
    for (const id of ['a/routed', 'a/unrouted']) await kube.ingress(id, memberOf('team'));
    for (const id of ['shop/web', 'shop/elsewhere'])
      await kube.ingress(id, { className: 'alb', finalizers: [FINALIZER] });
    await kube.ingress('a/moved', { ...memberOf('team'), className: 'nginx', publishes: group.dnsName });
    const report = await sandbox.status();
    const found = await Promise.all(['a/routed', 'a/unrouted', 'shop/web', 'shop/elsewhere', 'a/moved'].map(addressOf));
    expect(found).toEqual([group.dnsName, '', `${alb.dnsName} ${frontend.dnsName}`, '', PUBLIC]);
    expect(said(report, 'not-routed', 'Ingress a/unrouted')).toContain('no rule for unrouted.example.com/');
    await minuteLater();
    expect(statusWrites()).toHaveLength(3);
  });

  it('serves one class while a second hangs and a third is leased elsewhere', async () => {
    await nginx({}, { hangs: { publishService: 'net/hangs' }, leased: { addresses: 'edge.example.com' } });
    const pk = `cluster#${(await sandbox.job()).config.arn}`;
    await sandbox.table.write([
      { put: { pk, sk: 'lease#status#leased', holder: 'other', expiresAt: sandbox.clock.now() + 3_600_000 } },
    ]);
    for (const className of ['nginx', 'hangs', 'leased']) await ingress(`shop/${className}`, { className });
    sandbox.kube.server.intercept = ({ url }) => (url.endsWith('/services/hangs') ? SILENCE : undefined);
    const running = sandbox.status();
    expect(await Promise.race([running, until('the address', () => addressOf('shop/nginx'))])).toBe(PUBLIC);
    expect(said(await running, 'cluster-unreachable', 'status of class hangs')).toContain('timed out');
    expect(await addressOf('shop/leased')).toBe('');
  });

  it('gives up on status writes that get no whole reply, and makes the others', async () => {
    await nginx();
    const faults = {
      silent: () => SILENCE,
      dropped: () => DROP,
      stalled: () => ({ status: 200, body: Buffer.alloc(100), stall: true }),
      'stalled-error': () => ({ status: 500, body: Buffer.alloc(100), stall: true }),
    };
    const ids = [...Object.keys(faults), 'web'].map((name) => `shop/${name}`);
    for (const id of ids) await ingress(id);
    sandbox.kube.server.intercept = ({ url }) => faults[/([\w-]+)\/status\?/.exec(url)?.[1]]?.();
    const report = await sandbox.status();
    expect(report).toMatchObject({ outcome: 'failed', actions: [{ object: 'Ingress shop/web' }] });
    expect(said(report, 'cluster-unreachable')).toContain('patch ingresses/status');
    sandbox.kube.server.intercept = undefined;
    await minuteLater();
    expect(await Promise.all(ids.map(addressOf))).toEqual(ids.map(() => PUBLIC));
  });

  it('closes the findings of a class that is removed', async () => {
    await nginx({}, { removed: { publishService: 'net/missing' } });
    expect(kindsIn(await sandbox.status())).toEqual(['source-unavailable']);
    await nginx();
    await sandbox.status();
    expect(await sandbox.findings()).toEqual([]);
  });

  it('honours Retry-After', async () => {
    await nginx();
    await ingress('shop/web');
    const throttledUntil = sandbox.clock.now() + 3000;
    sandbox.kube.server.intercept = ({ url }) =>
      url.includes('/status') && sandbox.clock.now() < throttledUntil
        ? { status: 429, headers: { 'retry-after': '3' }, body: 'Too many requests' }
        : undefined;
    expect([(await sandbox.status()).outcome, await addressOf('shop/web')]).toEqual(['complete', PUBLIC]);
  });

  it('fails nothing when its Events are refused', async () => {
    await nginx();
    await ingress('shop/web');
    sandbox.kube.server.intercept = ({ method }) =>
      method === 'POST' ? { status: 403, body: 'namespace is terminating' } : undefined;
    expect([(await sandbox.status()).outcome, await addressOf('shop/web')]).toEqual(['complete', PUBLIC]);
  });

  it('leaves at most fifty Events a run', async () => {
    await nginx();
    for (let index = 0; index < 60; index++) await ingress(`shop/web${index}`);
    expect([(await sandbox.status()).actions.length, (await wardensEvents()).length]).toEqual([60, 50]);
  });

  it('starves no Ingress when every run reaches its deadline on ones that keep failing', async () => {
    await nginx();
    for (let index = 10; index < 42; index++) await ingress(`shop/a${index}`);
    await ingress('shop/last');
    let failures = 0;
    sandbox.kube.server.intercept = async ({ url }) => {
      if (!/\/a\d+\/status/.test(url)) return undefined;
      // Sixteen writes at a time hang until the run's time is used up.
      if (++failures % 16 === 0) sandbox.advance(33 / 60);
      await until('the other writes', () => failures % 16 === 0);
      return { status: 500, body: 'slow and broken' };
    };
    await sandbox.status();
    expect(await addressOf('shop/last')).toBe('');
    await minuteLater().then(minuteLater);
    expect(await addressOf('shop/last')).toBe(PUBLIC);
  });

  it('writes nothing while real Traefik works, and takes over once it is frozen', async () => {
    const { kube } = sandbox;
    await nginx({ repairAfter: '1m', stallAfter: '1m' });
    await kube.ingressClass('nginx', 'traefik.io/ingress-controller');
    const traefik = await startTraefik(sandbox, 'net/nginx');
    try {
      await ingress('shop/web');
      await until(
        () => `Traefik: ${traefik.output.stdout}`,
        () => addressOf('shop/web'),
      );
      expect([kindsIn(await sandbox.status().then(minuteLater)), sandbox.writes]).toEqual([[], []]);

      traefik.child.kill('SIGSTOP');
      // A signal takes a moment, and a write that was under way must not pass for a later sign of life.
      await minuteLater();

      await ingress('shop/new');
      expect(kindsIn(await sandbox.status().then(minuteLater))).toEqual(['not-reporting']);
      expect(await addressOf('shop/new')).toBe(PUBLIC);
    } finally {
      await traefik.stop();
    }
  });
});
