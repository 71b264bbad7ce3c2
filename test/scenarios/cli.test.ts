import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { WARDEN_ROLE } from '../sandbox/deployment.js';
import { SILENCE } from '../sandbox/http.js';
import { until } from '../sandbox/processes.js';
import { sandboxSuite } from '../sandbox/suite.js';
import { breakCluster } from './broken-cluster.js';
import { approveCandidate, enforce, expectGone, expectKept, FINALIZER, stuck } from './helpers.js';

sandboxSuite('the built executable', (sandbox) => {
  const cli = (line) => sandbox.cli(...line.split(' '));

  it('scan finds everything with no deployment, and changes nothing', async () => {
    await breakCluster(sandbox);
    await sandbox.account.stack('shop/gone', { clusterTag: 'staging' });
    const { code, json } = await cli('scan --json --prefix /nothing-here');
    expect(code).toBe(0);
    expect(json.clusters[0].findings.map(({ kind, object }) => `${kind} ${object}`).sort()).toEqual([
      'deletion-stuck ingress:shop/checkout',
      'leak ingress:shop/spring-sale',
      'no-leader class nginx',
      'stalled-leader AWS Load Balancer Controller',
      'status-drift Ingress shop/web',
    ]);
    // Earlier tests have left security groups in VPCs of their own.
    const deadClusters = json.deadClusters.filter(({ vpcId }) => vpcId === sandbox.account.vpcId);
    expect([json.monthlyCost, deadClusters.map(({ clusterTag }) => clusterTag)]).toEqual([71.19, ['staging']]);
    expect([sandbox.writes, sandbox.aws.calls.filter(({ service }) => service === 'dynamodb')]).toEqual([[], []]);
  });

  /** One stuck deletion and one missing address, both due. */
  async function workToDo() {
    await sandbox.configure({
      status: { repairAfter: '0s', classes: { edge: { addresses: 'edge.example.com' } } },
      cleanup: { mode: 'enforce', stuckAfter: '0s' },
    });
    await sandbox.kube.ingress('shop/web', { className: 'edge' });
    return stuck(sandbox, 'shop/old');
  }

  async function busyOrphan() {
    await sandbox.configure({});
    const stack = await sandbox.account.stack('shop/web');
    await sandbox.account.traffic(stack, 'RequestCount', 500, Date.now() - 120_000);
    return stack;
  }

  it('plan shows what a run would do, and changes nothing', async () => {
    await workToDo();
    const { code, json } = await cli('plan --detailed-exitcode --json');
    expect([code, json.clusters[0].changes.map(({ type }) => type)]).toEqual([
      3,
      ['delete', 'remove-finalizer', 'repair-status'],
    ]);
    expect(sandbox.writes.filter((write) => !write.includes('dryRun=All'))).toEqual([]);
  });

  it('run does the work, and leaves none for a second run', async () => {
    const stack = await workToDo();
    expect(await cli('run --json')).toMatchObject({
      code: 0,
      json: { runs: [{ outcome: 'complete' }, { outcome: 'complete' }] },
    });
    await expectGone(sandbox, stack);
    const { writes } = sandbox;
    expect([
      (await cli(`run --cluster prod --table ${sandbox.deployment.table}`)).code,
      (await cli('plan --detailed-exitcode')).code,
      sandbox.writes,
    ]).toEqual([0, 0, writes]);
  });

  it('run fails for an invalid parameter, and runs the other clusters', async () => {
    await sandbox.configure({});
    await sandbox.configure('{', 'broken');
    expect(await cli('run --json')).toMatchObject({
      code: 1,
      json: { ok: false, runs: [{ outcome: 'complete' }, { outcome: 'complete' }] },
    });
  });

  it('status shows the last runs and the open findings', async () => {
    await workToDo();
    await cli('run');
    expect((await cli('status')).stdout).toMatch(
      /^2 open findings.*not-reporting.*\nprod +2 +enforce, \d+s ago +observe +enforce, \d+s ago\n$/s,
    );
    expect((await cli('status --leases')).stdout).toMatch(/prod +cleanup +enforce +\d+s ago +free/);
  });

  it('history shows a deletion with its backup', async () => {
    await workToDo();
    await sandbox.cleanup();
    const lines = (await cli('history --cluster prod')).stdout.trim().split('\n');
    expect(lines).toEqual(
      ['deleting', 'deleted'].map((event) => expect.stringContaining(`${event}  ingress:shop/old`)),
    );
    expect((await cli(`history --at ${lines[0].split(' ')[0]}`)).stdout).toContain('old.example.com');
  });

  it('a finding has one id in scan, plan and a run', async () => {
    await busyOrphan();
    const [{ id }] = (await sandbox.cleanup()).findings;
    for (const line of ['scan --json', 'plan --json'])
      expect((await cli(line)).json.clusters[0].findings).toMatchObject([{ id, kind: 'leak-held' }]);
  });

  it('explain finds a stack by each of its names', async () => {
    const stack = await busyOrphan();
    for (const name of ['shop/web', stack.arn, stack.dnsName.toUpperCase()]) {
      const [{ situation, guards }] = (await cli(`explain ${name} --cluster prod --json`)).json.stacks;
      expect([situation, guards.filter(({ holds }) => holds).map(({ guard }) => guard)]).toEqual([
        'absent',
        ['traffic'],
      ]);
    }
  });

  it('explain and approve need --cluster only when there are several', async () => {
    await busyOrphan();
    for (const command of [['explain'], ['approve', '--yes']])
      expect((await sandbox.cli(...command, 'shop/web')).stdout).toContain('ingress:shop/web');
    await sandbox.configure({}, 'green');
    const { code, stderr } = await sandbox.cli('explain', 'shop/web');
    expect([code, stderr]).toEqual([2, expect.stringContaining('pass --cluster with one of green, prod')]);
  });

  it('approve refuses a protected stack', async () => {
    await sandbox.account.protect(await busyOrphan());
    expect(await cli('approve shop/web --cluster prod --yes')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('No approval overrides'),
    });
  });

  it('approve shows what it overrides, and asks', async () => {
    await busyOrphan();
    expect(await cli('approve shop/web --cluster prod')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/overrides {2}traffic[\s\S]*pass --yes/),
    });
  });

  it("approve lets the next run delete, in the approver's name", async () => {
    const stack = await busyOrphan();
    const { json } = await cli('approve ingress:shop/web --cluster prod --yes --json');
    await sandbox.cleanup();
    await expectGone(sandbox, stack);
    expect((await sandbox.journal())[0].decidedBy).toBe(`approval of ${json.approvals[0].by}`);
  });

  it('approve --withdraw takes an approval back', async () => {
    const stack = await busyOrphan();
    await approveCandidate(sandbox, 'ingress:shop/web');
    await cli('approve shop/web --cluster prod --withdraw');
    await sandbox.cleanup();
    await expectKept(sandbox, stack);
  });

  it('sweep waits for interfaces, spares what is live or superseded, and names what blocks it', async () => {
    const { account, kube, aws } = sandbox;
    await sandbox.configure({});
    const [hanging, live, guarded] = [
      await stuck(sandbox, 'shop/old'),
      await account.stack('shop/web'),
      await account.stack('shop/guarded'),
    ];
    await kube.ingress('shop/web', { className: 'alb', finalizers: [FINALIZER] });
    await account.protect(guarded);
    const superseded = await account.stack('shop/moved');
    await kube.ingress('shop/moved', { className: 'nginx' });

    await account.allow(
      await account.securityGroup({ 'aws:eks:cluster-name': 'prod' }, 'nodes'),
      hanging.group,
      'elbv2.k8s.aws/targetGroupBinding=shared',
      8080,
    );
    // A hand-written binding that is terminating too, and whose first patch meets a conflict.
    await kube.create(
      'TargetGroupBinding',
      'shop/own',
      { spec: { targetGroupARN: hanging.targets[0] } },
      { finalizers: ['elbv2.k8s.aws/resources'] },
    );
    await kube.delete('TargetGroupBinding', 'shop/own');
    let patches = 0;
    kube.server.intercept = ({ method }) =>
      method === 'PATCH' && ++patches === 1 ? { status: 409, body: 'modified' } : undefined;
    aws.lingering = true;
    const sweeping = sandbox.startCli(['sweep', '--cluster', 'prod', '--yes']);
    await until('the sweep to wait', () => sweeping.output.stderr.includes('Waiting on ingress:shop/old'));
    aws.interfaces = [];
    expect(await sweeping.ended).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/- delete {2}the ingress rule for tcp 8080[\s\S]*shop\/moved stays/),
      stdout: expect.stringMatching(/deletion protection[\s\S]*Deleted 3 resources. 2 blockers remain/),
    });
    await expectGone(sandbox, hanging);
    await expectKept(sandbox, live, guarded, superseded);
    expect([await kube.get('Ingress', 'shop/old'), await kube.list('TargetGroupBinding')]).toEqual([undefined, []]);
  });

  it('sweep releases a binding whose target group is gone, and names a foreign finalizer, with no stack to sweep', async () => {
    const { account, kube } = sandbox;
    await sandbox.configure({ cleanup: { stuckAfter: '0s' } });
    const [gone, existing] = [await account.targetGroup(), await account.targetGroup()];
    await account.elb.deleteTargetGroup({ TargetGroupArn: gone });
    const finalizers = ['elbv2.k8s.aws/resources'];
    for (const [id, targetGroupARN] of [
      ['shop/gone', gone],
      ['shop/existing', existing],
    ]) {
      await kube.create('TargetGroupBinding', id, { spec: { targetGroupARN } }, { finalizers });
      await kube.delete('TargetGroupBinding', id);
    }
    await kube.ingress('shop/web', { finalizers: ['example.com/backup'] });
    await kube.delete('Ingress', 'shop/web');

    expect([(await cli('sweep --cluster prod')).stderr, sandbox.writes]).toEqual([
      expect.stringMatching(/finalizer of TargetGroupBinding shop\/gone[\s\S]*pass --yes/),
      [],
    ]);
    const blocked = {
      code: 1,
      json: { done: false, blockers: [{ kind: 'foreign-finalizer' }, { kind: 'deletion-held' }] },
    };
    for (const actions of [[{ type: 'removed-finalizer' }], []])
      expect(await cli('sweep --cluster prod --yes --json')).toMatchObject({
        ...blocked,
        json: { ...blocked.json, actions },
      });
    expect((await kube.list('TargetGroupBinding')).map(({ metadata }) => metadata.name)).toEqual(['existing']);
  });

  it.each(['its record', '--vpc'])('sweep clears a cluster that is already gone, from %s', async (from) => {
    const { account } = sandbox;
    if (from === 'its record')
      await sandbox
        .configure({})
        .then(() => sandbox.cleanup())
        .then(() => sandbox.unconfigure());
    const backend = await account.securityGroup({
      'elbv2.k8s.aws/cluster': 'prod',
      'elbv2.k8s.aws/resource': 'backend-sg',
    });
    const stack = await account.stack('shop/web', { bare: true });
    sandbox.aws.clusters.clear();
    if (from === '--vpc') {
      // Even a stack that would not be swept gives the cluster away.
      const serving = await account.stack('shop/serving', { bare: true });
      const target = { TargetGroupArn: serving.targets[0], Targets: [{ Id: '10.0.0.7', Port: 80 }] };
      await account.elb.registerTargets(target);
      await account.protect(serving);
      expect([(await cli(`sweep --cluster prod --yes --vpc ${account.vpcId}`)).stderr, sandbox.writes]).toEqual([
        expect.stringContaining('may be alive'),
        [],
      ]);
      await account.elb.deregisterTargets(target);
      await account.protect(serving, false);
    }
    expect(
      await cli(`sweep --cluster prod --yes --json${from === '--vpc' ? ` --vpc ${account.vpcId}` : ''}`),
    ).toMatchObject({ code: 0, json: { done: true } });
    await expectGone(sandbox, stack, { ids: [backend] });
  });

  async function unenrolledCluster() {
    await breakCluster(sandbox);
    sandbox.aws.invoke = (event) => sandbox.deployment.invoke('Dispatch', event);
    await sandbox.kube.delete('ClusterRoleBinding', 'ingress-warden');
  }

  it('cluster add proposes a parameter from the workloads, and creates nothing', async () => {
    await unenrolledCluster();
    const proposed = await cli('cluster add prod --json');
    expect([parse(proposed.json.value).status.discover, proposed.stderr]).toEqual([
      true,
      expect.stringContaining('publishes Service networking/nginx'),
    ]);
    const { stdout, stderr } = await cli('cluster add prod');
    expect([stdout.includes('aws ssm put-parameter'), (stdout + stderr).match(/discover: true/g).length]).toEqual([
      true,
      1,
    ]);
    expect([proposed.json.accessEntry, (await cli('cluster list --json')).json.clusters]).toEqual([
      expect.stringContaining(WARDEN_ROLE),
      [],
    ]);
  });

  it('doctor names a schedule that does not tick and a missing permission', async () => {
    await unenrolledCluster();
    await sandbox.configure({});
    expect(await cli('doctor')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(
        /FAILED {2}deployment[\s\S]*Expected: RBAC.*\n +Found: .*list ingresses[\s\S]*cluster grant --cluster prod/,
      ),
    });
  });

  it('cluster grant prints the RBAC of a configured cluster', async () => {
    await sandbox.configure({});
    expect((await cli('cluster grant --cluster prod')).stdout).toContain('kind: ClusterRoleBinding');
  });

  it('cluster remove deletes the parameter', async () => {
    await sandbox.configure({});
    expect([(await cli('cluster remove prod --yes')).code, await sandbox.job()]).toEqual([0, undefined]);
  });

  it('cluster add --apply enrols a cluster so that the deployment repairs it', async () => {
    const { kube } = sandbox;
    await unenrolledCluster();
    kube.server.access.delete(WARDEN_ROLE);
    expect((await cli('cluster add prod --apply --yes')).code).toBe(0);
    await sandbox.tick();
    expect(await kube.addressOf('shop/web')).toBe('public-4f2a.elb.example.com');
    expect(await cli('doctor --json')).toMatchObject({ code: 0, json: { ok: true } });
  });

  it.each([
    ['run', { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined }, 1, 'No AWS credentials'],
    ['scan', { AWS_REGION: undefined }, 2, 'No AWS region'],
    ['status --prefix /other', {}, 1, 'No warden is deployed'],
    ['run --table nothing', {}, 1, 'There is no table'],
    ['plan --cluster nope', {}, 2, 'There is no parameter'],
  ])('ends "%s" with one line that has the cause and the fix', async (line, env, code, start) => {
    expect(await sandbox.startCli(line.split(' '), env).ended).toEqual({
      code,
      stdout: '',
      stderr: expect.stringMatching(new RegExp(`^${start}[^\\n]*[;.] [^\\n]*\\n$`)),
    });
  });

  it('releases its leases on Ctrl-C', async () => {
    await enforce(sandbox);
    sandbox.kube.server.intercept = () => SILENCE;
    const running = sandbox.startCli(['run']);
    await until('the run to hang', () => sandbox.kube.server.calls.length > 0);
    running.child.kill('SIGINT');
    expect(await running.ended).toMatchObject({ code: 130, stderr: expect.stringMatching(/Interrupted[^\n]*\n$/) });
    sandbox.kube.server.intercept = undefined;
    expect((await sandbox.status()).outcome).toBe('complete');
  });

  it('lets no tag drive the terminal or break out of a suggested command', async () => {
    await sandbox.configure({});
    await sandbox.account.stack("x'; touch pwned #\u009b31m\u202e");
    for (const line of ['plan', 'plan --json']) expect((await cli(line)).stdout).not.toMatch(/[\u009b\u202e]/);
    expect((await cli('plan')).stdout).toContain(
      String.raw`approve 'ingress:x'\''; touch pwned #\u009b31m\u202e' --cluster prod`,
    );
  });
});
