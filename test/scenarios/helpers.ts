import { expect } from 'vitest';
import { lookUp } from '../../lib/operator/lookup.js';
import { approvalFor } from '../../lib/reconcilers/cleanup/report/proposals.js';
import { putApproval } from '../../lib/store/approvals.js';
import { awsError } from '../sandbox/aws-proxy.js';
import { CLUSTER_ARN } from '../sandbox/sandbox.js';

export const FINALIZER = 'ingress.k8s.aws/resources';
export const ENFORCE = { mode: 'enforce', stuckAfter: '0s', orphanGrace: '0s', maxOrphans: 50 };

export const enforce = (sandbox, more) => sandbox.configure({ cleanup: { ...ENFORCE, ...more } });

export const memberOf = (group) => ({
  className: 'alb',
  finalizers: [`group.ingress.k8s.aws/${group}`],
  annotations: { 'alb.ingress.kubernetes.io/group.name': group },
});

/** An Ingress whose deletion hangs, and its stack. */
export async function stuck({ account, kube }, id, options) {
  const stack = await account.stack(id);
  await kube.ingress(id, { className: 'alb', finalizers: [FINALIZER], publishes: stack.dnsName, ...options });
  await kube.delete('Ingress', id);
  return stack;
}

export async function expectKept({ account }, ...stacks) {
  const ids = stacks.flatMap((stack) => stack.ids);
  expect(await account.left({ ids })).toEqual(ids);
}

export async function expectGone({ account }, ...stacks) {
  expect(await account.left({ ids: stacks.flatMap((stack) => stack.ids) })).toEqual([]);
}

/** Shows both sides: the stacks are kept through runs that remove a plain orphan beside them. */
export async function expectOnlyOrphanGoes(sandbox, ...kept) {
  const orphan = await sandbox.account.stack('plain/orphan');
  const report = await sandbox.cleanup(2);
  await expectGone(sandbox, orphan);
  await expectKept(sandbox, ...kept);
  return report;
}

/** Approves each candidate as it stands, whether or not that overrides its guards. */
export async function approveCandidate(sandbox, ...names) {
  const { found } = await lookUp({ platform: sandbox.platform }, await sandbox.job(), names);
  const given = { by: 'the operator', at: sandbox.clock.now() };
  await sandbox.table.write(
    found.flatMap(({ proposals }) => putApproval(CLUSTER_ARN, approvalFor(proposals[0], given))),
  );
}

export const isElb = ({ service }) => service === 'elasticloadbalancing';

/** Has AWS deny every call that `isDenied` picks. */
export function deny({ aws }, isDenied) {
  aws.intercept = (call) => (isDenied(call) ? awsError(call, 'AccessDenied', 403) : undefined);
}

/** Makes all traffic look older. The executable keeps real time, so a test cannot move its clock. */
export function ageTraffic({ aws }, minutes) {
  aws.intercept = async ({ action }, answer) => {
    if (action !== 'GetMetricData') return undefined;
    const reply = await answer();
    const body = JSON.parse(reply.body);
    for (const result of body.MetricDataResults) result.Timestamps = result.Timestamps.map((at) => at - minutes * 60);
    return { ...reply, body: JSON.stringify(body) };
  };
}
