import { expect, it } from 'vitest';
import { signEksToken } from '../../lib/aws/eks-token.js';
import { annotationsFor } from '../../lib/controllers/profiles/probes.js';
import { PROBE_LISTENER, PROBE_PATH } from '../../lib/kube/probe-model.js';
import { objectsIn } from '../sandbox/cluster.js';
import { send } from '../sandbox/http.js';
import { until } from '../sandbox/processes.js';
import { sandboxSuite } from '../sandbox/suite.js';
import { createRoute, ENVOY, installGatewayController } from './gateway-api.js';
import { grantHealing, installLbc } from './installs.js';

sandboxSuite("the warden's own token", (sandbox) => {
  async function request(method, path, value) {
    const { directUrl, certificate } = sandbox.kube.server;
    const { status, body } = await send(directUrl + path, {
      method,
      ca: certificate,
      headers: {
        authorization: `Bearer ${await signEksToken(sandbox.session('warden'), 'prod')}`,
        'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      },
      body: value && Buffer.from(JSON.stringify(value)),
    });
    return status < 300 ? 'allowed' : (/The warden may .*/.exec(JSON.parse(body).message)?.[0] ?? status);
  }
  const patch = (kind, id, value, subresource = '') =>
    request('PATCH', sandbox.kube.path(kind, id) + subresource, value);
  const labelled = { metadata: { labels: { a: 'b' } } };
  const inTemplate = (template) => ({ spec: { template } });

  it('can restart its controller, and change nothing else of any Deployment', async () => {
    const { kube } = sandbox;
    await installLbc(sandbox);
    await kube.workload('platform/other', {});
    await sandbox.configure({ heal: { mode: 'enforce' } });
    sandbox.aws.invoke = (event) => sandbox.deployment.invoke('Dispatch', event);
    const role = async () => {
      const { checks } = (await sandbox.cli('doctor', '--json')).json;
      return checks.find(({ name }) => name === 'A Role allows healing Deployment platform/lbc') ?? checks;
    };
    expect(await role()).toMatchObject({ ok: false, detail: expect.stringContaining('create pods/eviction') });

    await kube.apply(objectsIn((await sandbox.cli('cluster', 'grant', '--cluster', 'prod', '--json')).json.manifest));
    await until('the Role and the policy', async () =>
      /may not/.test(await patch('Deployment', 'platform/lbc', labelled, '?dryRun=All')),
    );
    expect(await role()).toMatchObject({ ok: true });

    const restart = (at) => inTemplate({ metadata: { annotations: { 'kubectl.kubernetes.io/restartedAt': at } } });
    for (const at of ['first', 'second'])
      expect(await patch('Deployment', 'platform/lbc', restart(at))).toBe('allowed');
    const { spec } = await kube.get('Deployment', 'platform/lbc');
    for (const change of [
      inTemplate({ spec: { containers: [{ ...spec.template.spec.containers[0], image: 'example.com/other' }] } }),
      inTemplate({ spec: { hostPID: true } }),
      inTemplate(labelled),
      inTemplate({ metadata: { annotations: { 'sidecar.example.com/inject': 'true' } } }),
      { spec: { replicas: 0 } },
      { spec: { paused: true } },
    ])
      expect(await patch('Deployment', 'platform/lbc', change), JSON.stringify(change)).toMatch(
        /nothing in a Deployment/,
      );
    expect([
      await patch('Deployment', 'platform/other', restart('now')),
      await patch('Deployment', 'platform/lbc', { spec: { replicas: 0 } }, '/scale'),
      await request('GET', kube.path('Pod', 'kube-system/')),
      await request('DELETE', kube.path('Pod', 'platform/any')),
    ]).toEqual([403, 403, 403, 403]);
    expect((await kube.get('Deployment', 'platform/lbc')).spec).toEqual(spec);
  });

  it('has the verbs of healing and of probes only with those powers', async () => {
    await installLbc(sandbox);
    async function verbsWith(settings) {
      await sandbox.configure(settings);
      const { manifest } = (await sandbox.cli('cluster', 'grant', '--json')).json;
      const roles = objectsIn(manifest).filter(({ kind }) => kind === 'Role');
      return [...new Set(roles.flatMap(({ rules }) => rules.flatMap(({ verbs }) => verbs)))].sort();
    }
    expect(await verbsWith({ heal: { mode: 'observe' }, cleanup: { mode: 'enforce' } })).toEqual(['get', 'list']);
    expect(await verbsWith({ heal: { mode: 'enforce' } })).toEqual(['create', 'delete', 'get', 'list', 'patch']);
  });

  it("reads only its controllers' ConfigMaps while it observes", async () => {
    const args = ['-nginx-configmaps=net/settings', '-report-ingress-status', '-ingress-class=inc'];
    await sandbox.kube.workload('net/nginx', { image: 'nginx/nginx-ingress:3.3.0', args });
    await sandbox.configure({ status: { mode: 'observe' }, cleanup: { mode: 'observe' } });
    const objects = objectsIn((await sandbox.cli('cluster', 'grant', '--json')).json.manifest);
    const granted = objects.flatMap(({ kind, metadata, rules = [] }) =>
      rules
        .filter(({ resources }) => resources.includes('configmaps'))
        .map(({ resourceNames, verbs }) => [kind, metadata.namespace, resourceNames, verbs]),
    );
    expect(granted).toEqual([['Role', 'net', ['settings'], ['get']]]);
  });

  it("does not take over a namespace of the user's for its probes", async () => {
    await sandbox.kube.ingress('shop/web');
    async function namespacesGrantedFor(namespace) {
      await sandbox.configure({ probe: { every: '5m', namespace } });
      const objects = objectsIn((await sandbox.cli('cluster', 'grant', '--json')).json.manifest);
      return objects.filter(({ kind }) => kind === 'Namespace').map(({ metadata }) => metadata.name);
    }
    expect([await namespacesGrantedFor('shop'), await namespacesGrantedFor('unused')]).toEqual([[], ['unused']]);
  });

  it("can put a name in a Service's status, and no IP address", async () => {
    await sandbox.kube.service('shop/db');
    const publish = (entry) =>
      patch('Service', 'shop/db', { status: { loadBalancer: { ingress: [entry] } } }, '/status');
    await until('the policy', async () => /may not/.test(await publish({ ip: '192.0.2.1' })));
    expect(await publish({ hostname: 'db.example.com' })).toBe('allowed');
  });

  it('can create only harmless probes, and only in their namespace', async () => {
    const { kube } = sandbox;
    await grantHealing(sandbox, 'kube-system/lbc');
    const annotations = annotationsFor({});
    const metadata = { name: 'ingress-warden-probe-1', labels: { 'ingress-warden/probe': 'true' }, annotations };
    const create = (more, namespace = 'ingress-warden') =>
      request('POST', kube.path('Ingress', `${namespace}/`), { metadata, spec: { rules: [{}] }, ...more });
    const backend = { service: { name: 'web', port: { number: 80 } } };
    const annotated = (more) => ({ metadata: { ...metadata, annotations: more } });
    await kube.ingress('ingress-warden/other');
    for (const [more, why] of [
      [{ metadata: { name: 'web', annotations } }, /no Ingress or route but a probe/],
      [{ spec: { rules: [{ host: 'shop.example.com' }] } }, /but a probe|real host/],
      [{ spec: { rules: [{}], defaultBackend: backend } }, /a backend/],
      [{ spec: { rules: [{}], tls: [{ secretName: 'shop' }] } }, /a certificate/],
      [annotated({ ...annotations, 'alb.ingress.kubernetes.io/group.name': 'team' }), /annotations/],
      [annotated({ ...annotations, 'nginx.org/server-snippets': 'x' }), /annotations/],
      [annotated({}), /annotations/],
    ])
      expect(await create(more), JSON.stringify(more)).toMatch(why);
    const service = { metadata: { name: 'web' }, spec: { ports: [{ port: 80 }] } };
    expect([
      await create({}, 'default'),
      await request('DELETE', kube.path('Ingress', 'ingress-warden/other')),
      await request('POST', kube.path('Service', 'ingress-warden/'), service),
      await create({}),
      await patch('Ingress', `ingress-warden/${metadata.name}`, { spec: { defaultBackend: backend } }),
      await request('DELETE', kube.path('Ingress', `ingress-warden/${metadata.name}`)),
    ]).toEqual([
      403,
      expect.stringMatching(/but a probe/),
      expect.stringMatching(/dry run/),
      'allowed',
      expect.stringMatching(/a backend/),
      'allowed',
    ]);
  });

  it.each([
    [
      'Ingress',
      (metadata) => sandbox.kube.ingress('shop/web', metadata),
      'group.ingress.k8s.aws/team',
      { ingressClassName: 'other' },
    ],
    [
      'Service',
      (metadata) => sandbox.kube.service('shop/web', metadata),
      'service.kubernetes.io/load-balancer-cleanup',
      { selector: { app: 'other' } },
    ],
    [
      'Gateway',
      (metadata) => sandbox.kube.create('Gateway', 'shop/web', { spec: {} }, metadata),
      'gateway.k8s.aws/alb',
      { listeners: [] },
    ],
    [
      'TargetGroupBinding',
      (metadata) => sandbox.kube.create('TargetGroupBinding', 'shop/web', { spec: {} }, metadata),
      'elbv2.k8s.aws/resources',
      { targetGroupARN: 'other' },
    ],
  ])(
    "can take the controller's finalizer from a terminating %s, and nothing else",
    async (kind, create, finalizer, spec) => {
      const foreign = 'example.com/backup';
      await create({ finalizers: [finalizer, foreign] });
      const keep = (...finalizers) => patch(kind, 'shop/web', { metadata: { finalizers } });
      await until('the policy', async () => /labels/.test(await patch(kind, 'shop/web', labelled, '?dryRun=All')));
      expect([
        await patch(kind, 'shop/web', { spec }),
        await patch(kind, 'shop/web', { metadata: { annotations: { a: 'b' } } }),
        await keep(finalizer, foreign, 'example.com/more'),
        await keep(foreign),
      ]).toEqual([/a spec/, /annotations/, /not add/, /terminating/].map((pattern) => expect.stringMatching(pattern)));
      await sandbox.kube.delete(kind, 'shop/web');
      expect([await keep(finalizer), await keep(foreign)]).toEqual([
        expect.stringMatching(/only an ingress controller's/),
        'allowed',
      ]);
    },
  );

  it("can write a Gateway's addresses, and nothing else of its status or of a route", async () => {
    await installGatewayController(sandbox, ENVOY);
    const setStatus = (status) => patch('Gateway', 'shop/edge', { status }, '/status');
    expect(await setStatus({ addresses: [{ type: 'Hostname', value: 'other.example.net' }] })).toBe('allowed');
    for (const status of [{ conditions: [] }, { conditions: null }, { listeners: [{ name: 'http' }] }])
      expect(await setStatus(status), JSON.stringify(status)).toMatch(
        /nothing in a Gateway's status but its addresses/,
      );
    expect(await patch('HTTPRoute', 'shop/web', { status: { parents: [] } }, '/status')).toBe(403);
  });

  it('can make a route only as a probe that attaches to nothing', async () => {
    const { kube } = sandbox;
    await installLbc(sandbox);
    await grantHealing(sandbox, 'platform/lbc');
    const parent = { namespace: 'shop', name: 'edge', sectionName: PROBE_LISTENER };
    const rule = { matches: [{ path: { type: 'Exact', value: `${PROBE_PATH}/1` } }] };
    const metadata = {
      name: 'ingress-warden-probe-a',
      labels: { 'ingress-warden/probe': 'true' },
      annotations: annotationsFor({}),
    };
    const create = (spec, more, namespace = 'ingress-warden') =>
      request('POST', kube.path('HTTPRoute', `${namespace}/`), {
        apiVersion: 'gateway.networking.k8s.io/v1',
        kind: 'HTTPRoute',
        metadata: { ...metadata, ...more },
        spec: { parentRefs: [parent], rules: [rule], ...spec },
      });
    const attaching = [
      { parentRefs: [{ ...parent, sectionName: undefined }] },
      { parentRefs: [{ ...parent, sectionName: 'http' }] },
      { parentRefs: [{ ...parent, kind: 'Service' }] },
      { parentRefs: [parent, { name: 'other' }] },
      { hostnames: ['shop.example.com'] },
      { rules: [] },
      { rules: [{}] },
      { rules: [{ ...rule, backendRefs: [{ name: 'web', port: 80 }] }] },
      { rules: [{ matches: [{ path: { type: 'PathPrefix', value: `${PROBE_PATH}/1` } }] }] },
      { rules: [{ matches: [{ path: { type: 'Exact', value: '/login' } }] }] },
    ];
    for (const spec of attaching) expect(await create(spec), JSON.stringify(spec)).toMatch(/may not attach a probe/);
    expect(await create({}, { name: 'web' })).toMatch(/no Ingress or route but a probe/);
    expect(await create({}, {}, 'default')).toBe(403);
    expect(await create({})).toBe('allowed');
    expect(await patch('HTTPRoute', `ingress-warden/${metadata.name}`, { spec: attaching[0] })).toMatch(
      /may not attach a probe/,
    );

    await createRoute(sandbox, 'ingress-warden/web');
    expect(await patch('HTTPRoute', 'ingress-warden/web', { spec: { hostnames: ['a.example.com'] } })).toMatch(
      /may not change a spec/,
    );
    expect(await request('DELETE', kube.path('HTTPRoute', 'ingress-warden/web'))).toMatch(/but a probe/);
  });
});
