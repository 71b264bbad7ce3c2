import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { sortBy, uniq } from 'es-toolkit';
import { expect, inject } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { grantObjects, toYaml } from '../../lib/access/grant.js';
import { ALL_POWERS as POWERS, powersOf } from '../../lib/access/rbac.js';
import { parseOffline } from '../../lib/config/parse.js';
import { objectsIn } from '../sandbox/cluster.js';
import { writeKubeconfig } from '../sandbox/control-plane.js';
import { until } from '../sandbox/processes.js';
import { itWith, kindsIn, sandboxSuite } from '../sandbox/suite.js';

const CONTROLLERS = [
  { kind: 'Deployment', namespace: 'kube-system', name: 'lbc' },
  { kind: 'DaemonSet', namespace: 'default', name: 'nginx' },
];

sandboxSuite('the Helm chart', (sandbox) => {
  const withHelm = itWith('helm');
  function helm(args, values = {}) {
    const env = { HOME: sandbox.scratch, KUBECONFIG: writeKubeconfig(sandbox) };
    return execFileSync(inject('tools').helm, args, {
      env,
      input: JSON.stringify(values),
      encoding: 'utf8',
      stdio: 'pipe',
    });
  }
  const rendered = (values) => objectsIn(helm(['template', 'grant', 'rbac/chart', '-f', '-'], values)).filter(Boolean);

  /** The chart may spread a resource's verbs over several rules. */
  const meaningOf = (objects) =>
    sortBy(JSON.parse(JSON.stringify(objects)), ['kind', ({ metadata }) => metadata.name]).map(
      ({ rules, ...object }) => ({
        ...object,
        allows:
          rules &&
          uniq(rules.flatMap(({ verbs, ...rule }) => verbs.map((verb) => JSON.stringify([rule, verb])))).sort(),
      }),
    );

  withHelm.each([
    [{ status: { mode: 'observe' } }],
    [{ cleanup: { mode: 'off' } }],
    [{ status: { services: true }, heal: { mode: 'enforce' }, probe: { namespace: 'probes' } }],
  ])('grants what cluster grant prints for %j', (settings) => {
    const config = parseOffline('prod', JSON.stringify(settings));
    const powers = Object.fromEntries(POWERS.map((power) => [power, powersOf(config).includes(power)]));
    const configMaps = powers.status ? [] : [{ namespace: 'default', name: 'nginx' }];
    const installs = CONTROLLERS.map((workload) => ({ workload, lease: 'a/b', configMaps: ['default/nginx'] }));
    const values = { powers, controllers: CONTROLLERS, configMaps, probeNamespace: config.probe.namespace };
    expect(meaningOf(rendered(values))).toEqual(meaningOf(grantObjects(config, { installs })));
  });

  withHelm.each(['2024', 'no', '1e3', 'null'])('keeps the name %s as text, as the printed grant does', (name) => {
    const settings = { status: { mode: 'observe' }, heal: { mode: 'enforce' }, probe: { namespace: name } };
    const workload = { kind: 'Deployment', namespace: name, name };
    const installs = [{ workload, lease: 'a/b', configMaps: [`${name}/${name}`] }];
    const objects = grantObjects(parseOffline('prod', JSON.stringify(settings)), { installs });
    const values = {
      powers: { status: false, heal: true, probe: true },
      probeNamespace: name,
      controllers: [workload],
      configMaps: [{ namespace: name, name }],
    };
    const asKubectlReads = (text) => parseAllDocuments(text, { version: '1.1' }).map((document) => document.toJS());
    for (const text of [helm(['template', 'grant', 'rbac/chart', '-f', '-'], values), toYaml(objects)])
      expect(meaningOf(asKubectlReads(text).filter(Boolean))).toEqual(meaningOf(objects));
  });

  withHelm("renders, from the Argo CD example, the grant of the company's cluster", () => {
    const { source, destination } = parse(readFileSync('examples/argo-cd.yaml', 'utf8')).spec;
    const { valuesObject } = source.helm;
    const text = helm(
      ['template', 'grant', source.path, '--namespace', destination.namespace, '-f', '-'],
      valuesObject,
    );
    const config = parseOffline('prod', readFileSync('examples/company/prod.yaml', 'utf8'));
    const installs = valuesObject.controllers.map((workload) => ({ workload, lease: 'a/b', configMaps: [] }));
    expect(meaningOf(objectsIn(text).filter(Boolean))).toEqual(meaningOf(grantObjects(config, { installs })));
  });

  withHelm('refuses a misspelt value', () => {
    expect(() => rendered({ powers: { heel: true } })).toThrow(/heel/);
  });

  withHelm('lets the warden in, and one label selects all that it made', async () => {
    const { kube } = sandbox;
    const kinds = [
      'ClusterRole',
      'ClusterRoleBinding',
      'ValidatingAdmissionPolicy',
      'ValidatingAdmissionPolicyBinding',
      'Role',
      'RoleBinding',
      'Service',
    ];
    const granted = async () =>
      (await Promise.all(kinds.map(async (kind) => (await kube.list(kind)).map((object) => ({ ...object, kind })))))
        .flat()
        .filter(({ metadata }) => metadata.name.startsWith('ingress-warden'));
    const selector = new URLSearchParams({ labelSelector: 'app.kubernetes.io/part-of=ingress-warden' });
    async function removeByLabel() {
      for (const kind of kinds)
        for (const { metadata } of (await kube.server.admin('GET', `${kube.path(kind)}?${selector}`)).items)
          await kube.delete(kind, [metadata.namespace, metadata.name].filter(Boolean).join('/'));
    }
    await removeByLabel();
    await sandbox.configure({ status: { repairAfter: '0s', classes: { edge: { addresses: 'edge.example.com' } } } });
    await kube.ingress('shop/web', { className: 'edge' });
    await until('the refusal', async () => kindsIn(await sandbox.status()).includes('cluster-forbidden'));
    await kube.publish('Ingress', 'shop/web', []);

    const values = { powers: { heal: true, probe: true }, controllers: CONTROLLERS, probeNamespace: 'chart-probes' };
    helm(['install', 'grant', 'rbac/chart', '-f', '-'], values);
    await until('the repair', () => sandbox.status().then(() => kube.addressOf('shop/web')));
    expect((await granted()).length).toBe(rendered(values).length - 1);
    await removeByLabel();
    expect(await granted()).toEqual([]);
  });
});
