import assert from 'node:assert/strict';
import {
  addresses,
  configureAndProbe,
  openFindings,
  ticks,
  ticksUntil,
  ticksUntilOpen,
  ticksUntilQuiet,
  typesOf,
  waitForAddress,
} from './steps.js';
import { lbcWorkload } from './workloads.js';

async function installLbc(stage) {
  const lbc = await stage.install(lbcWorkload({ version: '3.5.0', replicas: 2 }));
  const first = await lbc.leader();
  await stage.ingress('shop/old', { className: 'alb' });
  await waitForAddress(stage, 'shop/old');
  await configureAndProbe(stage);
  return { lbc, first };
}

async function showUnserved(stage, show, recording) {
  await stage.ingress('shop/web', { className: 'alb' });
  assert.deepEqual(await ticks(stage, 3), [], 'no ALB routes it, so the warden has no address to give');
  assert.equal(await stage.albOf('shop/web'), undefined);
  show.broken([...(await addresses(stage, { 'shop/web': '' })), 'AWS: it has no ALB']);
  await stage.record(recording);
}

/** `waiting` are the Ingresses that the leader has left. */
async function showCure(stage, show, { lbc, first }, { waiting, withinTicks }) {
  const actions = await ticksUntil(stage, withinTicks, 'a remedy', (done) => done.length > 0);
  assert.deepEqual([typesOf(actions), actions[0].object], [['evicted-pod'], `Pod kube-system/${first}`]);
  const blame = new RegExp(`The leader, pod ${first}, renews its Lease.*has answered no (deep|light) probe`, 's');
  const kinds = [...waiting.map(() => 'not-routed'), 'stalled-leader'];
  show.did('When its probes have failed for stallAfter', actions, await openFindings(stage, kinds, blame));

  for (const id of waiting) await waitForAddress(stage, id);
  const leader = await lbc.leader();
  assert.notEqual(leader, first);
  assert.deepEqual(await ticksUntilQuiet(stage, 3), []);
  const [served] = await addresses(stage, { 'shop/web': await stage.albOf('shop/web') });
  show.after([`Pod ${leader} leads`, `${served}, the ALB that this pod built`, 'No finding is open']);
}

const ABOUT = {
  scenario: 'stalled-leader',
  program: 'AWS Load Balancer Controller 3.5.0',
  ending: 'the leader is evicted, and the standby builds the ALB',
};

export const deafLeader = {
  ...ABOUT,
  story: 'Its leader renews the Lease, but its watches hear nothing.',
  async play(stage, show) {
    const installed = await installLbc(stage);
    await installed.lbc.goDeaf();
    await showUnserved(stage, show, 'lbc-3.5.0-deaf');
    await showCure(stage, show, installed, { waiting: ['shop/web'], withinTicks: 4 });
  },
};

export const hungLeader = {
  ...ABOUT,
  story: 'Its leader renews the Lease, but its calls to AWS hang: first one worker, then all three.',
  async play(stage, show) {
    const installed = await installLbc(stage);
    await installed.lbc.hangInAws();
    await showUnserved(stage, show, 'lbc-3.5.0-hung');
    const actions = await ticksUntilOpen(stage, 4, 'work-hangs');
    assert.deepEqual(actions, []);
    show.did(
      'While it answers probes',
      actions,
      await openFindings(stage, ['work-hangs'], /started on Ingress shop\/web/),
    );

    const others = ['shop/admin', 'shop/api'];
    for (const id of others) await stage.ingress(id, { className: 'alb' });
    await showCure(stage, show, installed, { waiting: ['shop/web', ...others], withinTicks: 8 });
  },
};
