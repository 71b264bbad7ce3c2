import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { FINALIZER, stuck } from '../scenarios/helpers.js';

const PARAMETER = {
  status: { repairAfter: '0s', classes: { edge: { addresses: 'edge.example.com', lease: 'net/leader' } } },
  cleanup: { mode: 'enforce', stuckAfter: '0s' },
};

async function buildWorld(sandbox) {
  const { account, kube } = sandbox;
  await kube.lease('net/leader', 'edge-a');
  await kube.ingress('shop/drifting', { className: 'edge' });
  await kube.ingress('shop/rejected', { className: 'edge' });
  await kube.event('shop/rejected', 'Warning', 'Rejected', 'host is taken');
  await kube.ingress('shop/conflict', { className: 'edge' });
  await kube.patch('Ingress', 'shop/conflict', { metadata: { annotations: { 'kubernetes.io/ingress.class': 'x' } } });

  const finalizers = ['service.kubernetes.io/load-balancer-cleanup'];
  const classic = await kube.service('shop/classic', { finalizers });
  await kube.service('shop/nlb', { finalizers: ['service.k8s.aws/resources'] });
  for (const id of ['shop/classic', 'shop/nlb']) await kube.delete('Service', id);
  // Before the stuck deletion: a finalizer written after it would be a sign that the controller lives.
  const live = await account.stack('shop/live');
  await kube.ingress('shop/live', { className: 'alb', finalizers: [FINALIZER], publishes: live.dnsName });
  const stacks = {
    orphan: await account.stack('shop/orphan'),
    approved: await account.stack('shop/approved'),
    live,
    stuck: await stuck(sandbox, 'shop/stuck'),
    nlb: await account.stack('shop/nlb', { prefix: 'service.k8s.aws', type: 'network', bare: true }),
    classic: await account.cloudProvider('shop/classic', classic.metadata.uid, 'classic'),
    elsewhere: await account.stack('shop/elsewhere', { clusterTag: 'staging' }),
  };
  await account.traffic(stacks.approved, 'RequestCount', 500, Date.now() - 3 * 3_600_000);
  const generatedIds = [
    account.vpcId,
    classic.metadata.uid,
    ...Object.values(stacks).flatMap(({ ids, dnsName }) => [...ids, dnsName]),
    ...(await kube.list('Ingress')).map(({ metadata }) => metadata.uid),
  ];
  return { stacks, generatedIds };
}

/** AWS and the cluster as `playToMidway` leaves them, for a test that replaces the table. */
export async function buildMidwayWorld(sandbox) {
  const world = await buildWorld(sandbox);
  sandbox.aws.lingering = true;
  await sandbox.configure(PARAMETER);
  await sandbox.status();
  await sandbox.cleanup();
  return world;
}

/**
 * Leaves a warden in the middle of its work: an orphan's grace runs, two deletions wait for interfaces, an approval
 * is on file and findings are open. It uses only the executable and the bundles, so any release can play it.
 * `generatedIds` lists what AWS and Kubernetes named at random, in a fixed order.
 */
export async function playToMidway(sandbox) {
  const { aws, deployment } = sandbox;
  const printed = {};
  const cli = async (line) => {
    const { code, json } = await sandbox.cli(...line.split(' '), '--json');
    printed[line] = { code, json };
  };
  const world = await buildWorld(sandbox);
  aws.invoke = (event) => deployment.invoke('Dispatch', event);
  aws.lingering = true;
  await cli('scan');
  await cli('cluster add prod');
  await sandbox.configure(PARAMETER);
  await cli('plan --detailed-exitcode');
  await cli('run');
  for (let tick = 0; tick < 5; tick++) await sandbox.tick();
  await cli('approve shop/approved --cluster prod --yes');
  return { ...world, printed, cli };
}

/** Runs the commands that `playToMidway` did not. */
export async function playToEnd(sandbox, { cli, stacks }) {
  for (const line of [
    'status',
    'doctor',
    'explain shop/approved --cluster prod',
    'explain shop/live --cluster prod',
    'explain shop/conflict --cluster prod',
    'history',
    'approve shop/approved --cluster prod --withdraw',
    'cluster grant --cluster prod',
    'cluster list',
    'validate examples/prod.yaml',
    'validate LICENSE',
    'plan --cluster nothing',
  ])
    await cli(line);
  Object.assign(sandbox.aws, { lingering: false, interfaces: [] });
  await sandbox.account.protect(stacks.orphan);
  await cli('sweep --cluster prod --yes');
  await sandbox.configure('{', 'broken');
  await cli('run --cluster broken');
  await cli('cluster remove prod --yes');
}

/** Every item of the table, with plain values. */
export async function scanTable(sandbox) {
  const { Items } = await sandbox.client(DynamoDB).scan({ TableName: sandbox.deployment.table });
  return Items.map((item) =>
    Object.fromEntries(Object.entries(item).map(([name, { S, N }]) => [name, S ?? Number(N)])),
  );
}
