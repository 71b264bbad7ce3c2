import assert from 'node:assert/strict';

// Each scenario plays on a stage (the sandbox or the simulated world), checks the world, and tells `show` what it read.

const PUBLIC = 'public-4f2a.elb.example.com';
const PRIVATE = 'private-91c7.elb.example.com';
const LEASE = 'networking/nginx-leader';
const nginx = { publishService: 'networking/nginx', lease: LEASE };

async function oneClass(stage, lease) {
  await stage.configure({ status: { classes: { nginx } } });
  await stage.service('networking/nginx', PUBLIC);
  await stage.lease(LEASE, 'nginx-7d9f-x2x4k', lease);
  await stage.ingress('shop/web', { className: 'nginx' });
}

/** The class, with a controller that runs and that the warden may heal. */
async function healedClass(stage, replicas) {
  await stage.configure({ status: { classes: { nginx } }, heal: { mode: 'enforce', dataPlane: true } });
  await stage.service('networking/nginx', PUBLIC);
  const args = ['/nginx-ingress-controller', '--election-id=nginx-leader', '--publish-service=networking/nginx'];
  const controller = await stage.controller({ id: 'networking/nginx', args, lease: LEASE, replicas, address: PUBLIC });
  return { controller, first: await controller.working() };
}

/** The true end: a new leader gives a new Ingress its address with no tick of the warden, and the findings close. */
async function cure(stage, show, { controller, first }) {
  const leader = await controller.working();
  assert.notEqual(leader, first);
  await stage.ingress('shop/new', { className: 'nginx' });
  await stage.waitForAddress('shop/new');
  const [served] = await addresses(stage, { 'shop/new': PUBLIC });
  assert.deepEqual(await ticks(stage, 7), []);
  await diagnosis(stage, []);
  show.after([
    ...(await addresses(stage, { 'shop/web': PUBLIC })),
    `Pod ${leader} leads`,
    `${served}, written by that pod`,
    'No finding is open',
  ]);
}

async function addresses(stage, expected) {
  const lines = [];
  for (const [id, address] of Object.entries(expected)) {
    const found = await stage.addressOf(id);
    assert.equal(found, address, `the address of ${id}`);
    lines.push(`Ingress ${id}: ${found === undefined ? 'gone' : found || 'no address'}`);
  }
  return lines;
}

async function ticks(stage, count) {
  const actions = [];
  for (let tick = 0; tick < count; tick++) actions.push(...(await stage.tick()));
  return actions;
}

async function diagnosis(stage, kinds, pattern) {
  // Whether a tick is also cleanup's turn, and so fails for it too or has released a member, depends on the time of day.
  const findings = (await stage.findings()).filter(
    ({ object, kind }) => object !== 'cleanup' && kind !== 'group-frozen',
  );
  assert.deepEqual(findings.map(({ kind }) => kind).sort(), kinds);
  if (pattern) assert.match(JSON.stringify(findings), pattern);
  return findings;
}

export const SCENARIOS = {
  'lost-lease': {
    story: 'The only replica loses its Lease and never campaigns again.',
    ending: 'healed',
    async play(stage, show) {
      const healed = await healedClass(stage, 1);
      await healed.controller.breakLeader('lost');
      await stage.ingress('shop/web', { className: 'nginx' });
      show.broken(await addresses(stage, { 'shop/web': '' }));
      await stage.setAccess(false);
      show.did(
        "A tick, while the warden's own RBAC is gone too",
        await stage.tick(),
        await diagnosis(stage, ['cluster-forbidden']),
      );
      await stage.setAccess(true);
      show.did(
        'The first tick after its access returns',
        await stage.tick(),
        await diagnosis(stage, ['no-leader'], /-n networking rollout restart deployment\/nginx/),
      );
      await addresses(stage, { 'shop/web': PUBLIC });
      const actions = await stage.tick();
      assert.deepEqual(
        actions.map(({ type }) => type),
        ['restarted-deployment'],
      );
      show.did('The next, once the controller has had its chance to recover', actions, []);
      await cure(stage, show, healed);
    },
  },
  'stalled-leader': {
    story: 'The leader keeps renewing its Lease and stops working.',
    ending: 'healed',
    async play(stage, show) {
      const healed = await healedClass(stage, 2);
      await healed.controller.breakLeader('stalled');
      await stage.ingress('shop/web', { className: 'nginx' });
      assert.deepEqual(await stage.tick(), [], 'the controller gets repairAfter to do it itself');
      show.broken(await addresses(stage, { 'shop/web': '' }));
      const repairs = await ticks(stage, 6);
      const blame = new RegExp(`The leader, pod ${healed.first}.*a remedy takes two`);
      show.did('The ticks until stallAfter has passed', repairs, await diagnosis(stage, ['stalled-leader'], blame));
      await stage.ingress('shop/api', { className: 'nginx' });
      const actions = await ticks(stage, 3);
      assert.deepEqual(
        actions.map(({ type }) => type),
        ['repaired-status', 'evicted-pod'],
      );
      show.did('When the leader misses a second Ingress', actions, []);
      await cure(stage, show, healed);
    },
  },
  'shared-lock': {
    ending: 'the addresses are written and the cause is named; a person must give each controller its own lock',
    story: 'Two classes share one lock, so only one of them gets addresses.',
    async play(stage, show) {
      await stage.configure({
        status: { classes: { public: nginx, private: { publishService: 'networking/nginx-private', lease: LEASE } } },
      });
      await stage.service('networking/nginx', PUBLIC);
      await stage.service('networking/nginx-private', PRIVATE);
      await stage.lease(LEASE, 'nginx-7d9f-x2x4k');
      await stage.ingress('shop/web', { className: 'public', publishes: PUBLIC });
      await stage.ingress('shop/admin', { className: 'private' });
      show.broken(await addresses(stage, { 'shop/web': PUBLIC, 'shop/admin': '' }));
      show.did(
        'Three ticks',
        await ticks(stage, 3),
        await diagnosis(stage, ['shared-lock', 'shared-lock'], /both name Lease networking\/nginx-leader/),
      );
      show.after(await addresses(stage, { 'shop/web': PUBLIC, 'shop/admin': PRIVATE }));
    },
  },
  'api-outage': {
    story: 'The API server is away during a renewal; the controller exits and waits for its own stale lock.',
    ending: 'the address is written while the controller still waits',
    async play(stage, show) {
      await oneClass(stage, { fresh: false });
      show.broken(await addresses(stage, { 'shop/web': '' }));
      await stage.setOutage(true);
      show.did('A tick during the outage', await stage.tick(), await diagnosis(stage, ['cluster-unreachable']));
      await stage.setOutage(false);
      show.did('The first tick after it', await stage.tick(), await diagnosis(stage, ['no-leader']));
      show.after(await addresses(stage, { 'shop/web': PUBLIC }));
    },
  },
  'stuck-deletion': {
    story:
      "One deletion loops on a security group in use; another waits for a group that a sibling's missing certificate broke.",
    ending: 'both deletions are finished; a person must supply the certificate',
    async play(stage, show) {
      await stage.configure({ cleanup: { mode: 'enforce', stuckAfter: '0s' } });
      await stage.lease('kube-system/aws-load-balancer-controller-leader', 'lbc-5c8b-q7p2m_0f3e');
      const stack = await stage.stack('shop/web', ['shop/web']);
      const member = {
        className: 'alb',
        finalizers: ['group.ingress.k8s.aws/team'],
        annotations: { 'alb.ingress.kubernetes.io/group.name': 'team' },
      };
      await stage.ingress('shop/web', {
        className: 'alb',
        finalizers: ['ingress.k8s.aws/resources'],
        publishes: stack.dnsName,
      });
      for (const id of ['team/old', 'team/no-certificate']) await stage.ingress(id, member);
      const message = 'Failed build model due to ingress: team/no-certificate: no certificate found for its host';
      await stage.warn('team/no-certificate', 'FailedBuildModel', message);
      for (const id of ['shop/web', 'team/old']) await stage.deleteIngress(id);
      const state = async (expected, left) => {
        const lines = [];
        for (const [id, finalizers] of Object.entries(expected)) {
          assert.deepEqual(await stage.finalizersOf(id), finalizers, `the finalizers of ${id}`);
          lines.push(`Ingress ${id}: ${finalizers ? `holds ${finalizers}` : 'gone'}`);
        }
        assert.deepEqual(await stage.left(stack), left);
        return [...lines, `AWS: ${left.length} of the 3 resources of shop/web exist`];
      };
      const sibling = { 'team/no-certificate': member.finalizers };
      show.broken(
        await state(
          { 'shop/web': ['ingress.k8s.aws/resources'], 'team/old': member.finalizers, ...sibling },
          stack.ids,
        ),
      );

      await stage.setLingering(true);
      show.did(
        'Five ticks, while network interfaces linger',
        await ticks(stage, 5),
        await diagnosis(stage, ['deletion-waiting', 'ingress-rejected'], /no certificate found/),
      );
      await state({ 'shop/web': ['ingress.k8s.aws/resources'], 'team/old': undefined, ...sibling }, [stack.group]);
      await stage.setLingering(false);
      show.did('Five more, after they have gone', await ticks(stage, 5), []);
      await diagnosis(stage, ['ingress-rejected']);
      show.after(await state({ 'shop/web': undefined, 'team/old': undefined, ...sibling }, []));
    },
  },
};

export const SILENT = { broken() {}, did() {}, after() {} };
