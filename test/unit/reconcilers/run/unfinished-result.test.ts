import { expect, it } from 'vitest';
import { findingOf } from '../../../../lib/findings/catalogue/index.js';
import { stackSubject } from '../../../../lib/findings/subject.js';
import { unfinishedResult } from '../../../../lib/reconcilers/run/finish-run.js';

const STACK = 'ingress:shop/web';
const waiting = findingOf('deletion-waiting', { subject: stackSubject(STACK), reasons: [], waitingFor: 'AWS' });
const blocked = findingOf('deletion-blocked', { subject: stackSubject(STACK), reasons: [], cause: 'other' });
const dangling = findingOf('dns-dangling', { stack: STACK, pointers: [{ pointer: 'a record', target: 'a name' }] });

it.each([
  ['a dangling record does not close the wait of its stack', dangling, waiting, false],
  ["a stack's wait does not close its dangling record", waiting, dangling, false],
  ["a stack's new blocker replaces its wait", blocked, waiting, true],
])('in a run that is cut short, %s', (_, found, open, closes) => {
  const leased = { lease: { deadline: { caused: () => true }, completedAt: 1 } };
  const subject = { type: 'run', name: 'cleanup' };
  expect(unfinishedResult(new Error('late'), { leased, subject, findings: [found] }).covers(open)).toBe(closes);
});
