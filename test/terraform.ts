// npm run test:terraform: applies and destroys examples/terraform with OpenTofu in the sandbox.

import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { clusterWideObjects } from '../lib/access/grant.js';
import { ALL_POWERS } from '../lib/access/rbac.js';
import { ACCOUNT } from './sandbox/aws-proxy.js';
import { writeKubeconfig } from './sandbox/control-plane.js';
import { WARDEN_ROLE } from './sandbox/deployment.js';
import { start, until } from './sandbox/processes.js';
import { cacheOf, install } from './sandbox/programs.js';
import { withSandbox } from './sandbox/standalone.js';
import { checkPolicyLimit } from './terraform-policy.js';

const prefix = cacheOf('terraform');
const tofu = join(prefix, 'bin', 'tofu');
if (!existsSync(tofu)) install(prefix, ['opentofu', 'terraform-provider-aws', 'terraform-provider-kubernetes']);
if (!existsSync(tofu)) throw new Error('This needs micromamba, mamba or conda, to fetch OpenTofu and its providers.');

const SETTINGS = { status: { repairAfter: '0s', classes: { edge: { addresses: ['edge.example.com'] } } } };

const rootModule = (sandbox, inputs) => ({
  terraform: {
    required_providers: Object.fromEntries(
      ['aws', 'kubernetes'].map((name) => [name, { source: `registry.terraform.io/hashicorp/${name}` }]),
    ),
  },
  provider: { kubernetes: { config_path: writeKubeconfig(sandbox) } },
  module: {
    ...(inputs.member_role_arn && {
      member: {
        source: resolve('examples/terraform/member-role'),
        warden_role_arn: WARDEN_ROLE,
        external_id: 'fleet',
        cluster_names: ['prod', 'ci'],
      },
    }),
    dns: { source: resolve('examples/terraform/dns-role'), warden_role_arn: WARDEN_ROLE },
    prod: {
      source: resolve('examples/terraform'),
      providers: { aws: 'aws', 'aws.warden': 'aws' },
      cluster_name: 'prod',
      warden_role_arn: WARDEN_ROLE,
      settings: SETTINGS,
      ...inputs,
    },
  },
});

/** The sandbox has no controller manager, which is what lets a deleted namespace go. */
async function finalizeProbeNamespace({ kube }) {
  const deleted = async () => (await kube.get('Namespace', 'ingress-warden'))?.metadata.deletionTimestamp;
  await until('the namespace to be deleted', deleted);
  const namespace = await kube.get('Namespace', 'ingress-warden');
  await kube.server.admin('PUT', `${kube.path('Namespace', 'ingress-warden')}/finalize`, { ...namespace, spec: {} });
}

async function applyAndDestroy(sandbox, inputs) {
  const { kube, scratch } = sandbox;
  const folder = mkdtempSync(join(scratch, 'terraform-'));
  async function run(...args) {
    const env = { ...sandbox.environment('admin'), HOME: folder };
    const { code, stdout, stderr } = await start(tofu, [`-chdir=${folder}`, ...args, '-no-color', '-input=false'], env)
      .ended;
    assert.equal(code, 0, stdout + stderr);
  }
  const lists = () => Promise.all(['ClusterRole', 'Role', 'ValidatingAdmissionPolicy'].map(kube.list));
  const granted = async () =>
    (await lists()).flat().filter(({ metadata }) => metadata.name.startsWith('ingress-warden'));

  await sandbox.reset();
  await kube.ingress('shop/web', { className: 'edge' });
  for (const { kind, metadata } of clusterWideObjects(ALL_POWERS)) await kube.delete(kind, metadata.name);
  kube.server.access.delete(WARDEN_ROLE);
  writeFileSync(join(folder, 'main.tf.json'), JSON.stringify(rootModule(sandbox, inputs)));
  await run('init', `-plugin-dir=${join(prefix, 'plugins')}`);
  await run('apply', '-auto-approve');
  await run('plan', '-detailed-exitcode');

  if (inputs.create_parameter === false) {
    assert.deepEqual((await sandbox.fleet()).clusters, []);
    await sandbox.configure({
      ...SETTINGS,
      roleArn: `arn:aws:iam::${ACCOUNT}:role/ingress-warden-member`,
      externalId: 'fleet',
    });
  }
  assert.equal((await sandbox.status()).outcome, 'complete');
  assert.equal(await kube.addressOf('shop/web'), 'edge.example.com');
  assert.equal((await granted()).length, inputs.heal ? 5 : 3);
  assert.equal(
    sandbox.aws.calls.some(({ params }) => params.ExternalId === 'fleet'),
    !inputs.heal,
  );

  if (inputs.create_parameter === false) await sandbox.unconfigure();
  await Promise.all([run('destroy', '-auto-approve'), inputs.heal && finalizeProbeNamespace(sandbox)]);
  const principals = [...kube.server.access.keys()].filter((arn) => arn.includes(':role/'));
  assert.deepEqual([await granted(), principals, (await sandbox.fleet()).clusters], [[], [], []]);
  console.log(`ok: applied, repaired an Ingress through the grant, and destroyed, with ${JSON.stringify(inputs)}`);
}

checkPolicyLimit(tofu);
await withSandbox(async (sandbox) => {
  await applyAndDestroy(sandbox, { member_role_name: 'ingress-warden-prod', external_id: 'fleet' });
  await applyAndDestroy(sandbox, { member_role_arn: `\${module.member.arn}`, create_parameter: false });
  await applyAndDestroy(sandbox, { heal: ['shop/controller'] });
});
