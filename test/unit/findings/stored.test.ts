import { expect, it } from 'vitest';
import { toReported } from '../../../lib/findings/model.js';
import { storedFindingsSchema } from '../../../lib/findings/stored.js';

it.each([
  ['leak', 'ingress:shop/web', 'stack', 'ingress:shop/web'],
  ['deletion-held', 'ingress:team#a/old', 'stack', 'ingress:team#a/old'],
  ['deletion-stuck', 'TargetGroupBinding shop/web', 'TargetGroupBinding', 'shop/web'],
  ['status-drift', 'Ingress shop/web', 'Ingress', 'shop/web'],
  ['no-leader', 'class nginx', 'controller', 'nginx'],
  ['no-leader', 'AWS Load Balancer Controller', 'controller', '(alb)'],
  ['run-failed', 'status of class nginx', 'controller-run', 'nginx'],
  ['run-failed', 'status of AWS Load Balancer Controller', 'controller-run', '(alb)'],
  ['aws-denied', 'cleanup', 'run', 'cleanup'],
  ['shared-cluster-tag', 'class of 26', 'cluster-tag', 'class of 26'],
  ['rule-left-behind', 'sg-1', 'security-group', 'sg-1'],
  [
    'cluster-deleted',
    'arn:aws:eks:eu-west-1:123456789012:cluster/prod',
    'cluster',
    'arn:aws:eks:eu-west-1:123456789012:cluster/prod',
  ],
  ['invalid-parameter', '/ingress-warden/clusters/x', 'parameter', '/ingress-warden/clusters/x'],
])('a %s on "%s" that was stored without a subject is the same finding afterwards', (kind, object, type, name) => {
  const words = { summary: '', evidence: [], next: '' };
  const { closed } = storedFindingsSchema.parse({ closed: [{ kind, object, ...words, cluster: 'prod', since: '' }] });
  expect(closed).toMatchObject([{ id: toReported({ kind, subject: { type, name } }, 'prod').id, object }]);
});
