import { expect, it } from 'vitest';
import { severityOf } from '../../../../lib/findings/model.js';
import { withUrgency } from '../../../../lib/reconcilers/run/failures.js';

it.each([
  ['status', { kind: 'run-failed' }, true, 'critical'],
  ['status', { kind: 'cluster-not-found' }, false, 'warning'],
  ['cleanup', { kind: 'cluster-unreachable' }, true, 'critical'],
  ['cleanup', { kind: 'access-denied', reason: 'cluster-unauthorized' }, true, 'critical'],
  ['cleanup', { kind: 'access-denied', reason: 'aws-denied' }, true, 'warning'],
  ['cleanup', { kind: 'run-unfinished' }, true, 'warning'],
])('a %s run that ends with %o, after a complete run: %s, is %s', (name, failure, hasEverCompleted, severity) => {
  expect(severityOf(withUrgency({ ...failure, subject: { type: 'run', name } }, { hasEverCompleted }))).toBe(severity);
});
