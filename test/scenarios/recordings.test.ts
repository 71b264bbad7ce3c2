import { expect, it } from 'vitest';
import { recordAws } from '../recordings/record-aws.js';
import { readRecording, replay } from '../recordings/replay.js';
import { sandboxWorld } from '../sandbox/stage.js';
import { kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { ALL_POWERS } from '../stories/steps.js';
import { afterStallAfter, statusRuns } from './installs.js';

const OBSERVING = { status: { discover: true }, cleanup: { stuckAfter: '10m' } };

const typesIn = ({ actions }) => actions.map(({ type }) => type);

const alarmsIn = ({ findings }) => findings.flatMap(({ alarm }) => alarm ?? []);

sandboxSuite('beside what the real controllers left', (sandbox) => {
  async function start(name, settings = OBSERVING) {
    await sandbox.configure(settings);
    return replay(sandbox, name);
  }

  it("says nothing about LBC's objects of every shape, writes their statuses as LBC did, and deletes all that is theirs", async () => {
    const { kube, account } = sandbox;
    const { objects } = await start('lbc-3.5.0-shapes', ALL_POWERS);
    const findings = [...(await afterStallAfter(sandbox)).findings, ...(await sandbox.cleanup()).findings];
    expect([findings, sandbox.writes]).toEqual([[], []]);

    const published = objects.filter(({ status }) => status?.loadBalancer);
    expect(published).toHaveLength(20);
    for (const { kind, id } of published) await kube.publish(kind, id, []);
    expect((await statusRuns(sandbox, 2)).findings).toEqual([]);
    for (const { kind, id, status } of published) expect((await kube.get(kind, id)).status, id).toEqual(status);

    const owners = objects.filter(
      ({ kind, finalizers }) => finalizers && ['Ingress', 'Service', 'Gateway'].includes(kind),
    );
    for (const { kind, id } of owners) await kube.delete(kind, id);
    await sandbox.cleanup(2);
    for (const { kind, id } of owners) expect(await kube.get(kind, id), id).toBeUndefined();
    expect(await kube.list('TargetGroupBinding')).toEqual([]);
    expect((await account.resources()).map(({ description }) => description.GroupName).sort()).toEqual([
      'default',
      expect.stringMatching(/^k8s-traffic-prod/),
      'made-by-hand',
      'nodes',
    ]);
  });

  it('says nothing about a healthy Kong and ingress-nginx', async () => {
    await start('kong-3.2.0-and-ingress-nginx-1.15.1-healthy', ALL_POWERS);
    expect([(await afterStallAfter(sandbox)).findings, sandbox.writes]).toEqual([[], []]);
  });

  it.each([
    ['nginx-inc-3.3.0-lost-lease', ['no-leader'], 'shop/web', 'public.elb.example.com'],
    ['nginx-inc-3.3.0-shared-lock', ['shared-lock', 'shared-lock'], 'shop/admin', 'private.elb.example.com'],
    ['lbc-3.5.0-deaf', ['not-routed', 'stalled-leader'], 'shop/web', ''],
    ['lbc-3.5.0-hung', ['not-routed', 'stalled-leader'], 'shop/web', ''],
  ])('finds in %s: %s', async (name, kinds, id, address) => {
    const { leases } = await start(name);
    // That one was recorded in the seconds before it expired.
    if (kinds.includes('no-leader')) await sandbox.kube.lease(leases[0].id, leases[0].holder, { fresh: false });
    expect([kindsIn(await afterStallAfter(sandbox)), await sandbox.kube.addressOf(id)]).toEqual([kinds, address]);
  });

  it('gives LBC its time after an outage, and then no more', async () => {
    const stage = sandboxWorld(sandbox);
    await start('lbc-3.5.0-after-outage');
    await sandbox.kube.lease('kube-system/aws-load-balancer-controller-leader', 'lbc-gone', {
      seconds: 15,
      renewedAt: sandbox.clock.now() - 35_000,
    });
    stage.setOutage(true);
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual(['cluster-unreachable']);
    stage.setOutage(false);
    for (let run = 0; run < 3; run++) expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
    expect(kindsIn(await statusRuns(sandbox, 2))).toEqual(['no-leader', 'not-routed']);
  });

  it('writes the address that LBC 2.8.3 could not', async () => {
    await start('lbc-2.8.3-capitals');
    const report = await statusRuns(sandbox, 2);
    expect([typesIn(report), report.findings]).toEqual([['repaired-status'], []]);
    expect(await sandbox.kube.addressOf('shop/web')).toMatch(/^shop-web-.*\.elb\.amazonaws\.com$/);
  });

  it('names what holds the backend group at once, in one finding that pages when the deletion is overdue', async () => {
    await start('lbc-2.8.3-backend-group-in-use');
    const early = await sandbox.cleanup();
    expect([kindsIn(early), alarmsIn(early)]).toEqual([['backend-group-held'], []]);
    expect(said(early, 'backend-group-held')).toMatch(
      /\("for the database"\) in sg-\w+ \(database\).*deletion of Ingress shop\/web.*revoke-security-group-ingress/s,
    );
    expect((await sandbox.cleanup(2)).findings).toMatchObject([
      { id: early.findings[0].id, alarm: 'BlockedDeletions' },
    ]);

    await sandbox.configure({ cleanup: { mode: 'enforce', stuckAfter: '10m', orphanGrace: '0s' } });
    expect(typesIn(await sandbox.cleanup())).toEqual(['removed-finalizer']);
    expect((await sandbox.cleanup(13)).findings).toMatchObject([{ id: early.findings[0].id, severity: 'warning' }]);
  });

  it('has one finding for each group whose member lacks a certificate, which pages when a deletion is overdue', async () => {
    await start('lbc-2.8.3-missing-certificate');
    const early = await statusRuns(sandbox, 2);
    expect(said(early, 'group-frozen', 'ingress:team')).toMatch(
      /Its ALB keeps the rules.*Correct Ingress team\/secure/s,
    );
    expect(said(early, 'group-frozen', 'ingress:new')).toMatch(/It has no ALB.*Correct Ingress new\/secure/s);
    await sandbox.cleanup(4);
    await sandbox.status();
    const frozen = { kind: 'group-frozen', alarm: 'BlockedDeletions' };
    expect([alarmsIn(early), await sandbox.findings()]).toMatchObject([[], [frozen, frozen]]);

    await sandbox.configure({ ...OBSERVING, status: { mode: 'off' } });
    await sandbox.status();
    expect(said(await sandbox.cleanup(), 'deletion-held')).toMatch(
      /team\/secure: no certificate.*\nCorrect what stops the group/s,
    );
  });

  it.each([
    ['lbc-2.8.3-missing-certificate', 'team', ['team/old']],
    ['lbc-3.5.0-deaf', 'shop/old', ['shop/old']],
    ['lbc-2.8.3-capitals', 'shop/web', ['shop/web']],
  ])("the sandbox's own stacks are like that of %s", async (name, stack, members) => {
    const { account } = sandbox;
    /** All that the warden reads of a stack, without the names. */
    function outline({ securityGroups, targetGroups, loadBalancers }) {
      const ours = securityGroups.filter(({ tags }) => tags?.['elbv2.k8s.aws/cluster']);
      const [{ tags, securityGroups: attached, listeners }] = loadBalancers;
      const text = JSON.stringify([
        ours.map((group) => group.tags),
        targetGroups.map((group) => group.tags),
        tags,
        attached.length,
        listeners,
      ]);
      return JSON.parse(text.replace(/<tg:[^>]+>|arn:[^"]+/g, 'target group'));
    }
    const recorded = readRecording(name);
    const backendGroup = recorded.loadBalancers[0].securityGroups.length > 1 ? await account.backendGroup() : undefined;
    await account.stack(stack, { members, backendGroup });
    expect(outline(await recordAws(account))).toEqual(outline(recorded));
  });
});
