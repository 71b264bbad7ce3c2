import { expect, it } from 'vitest';
import { toReported } from '../../../lib/findings/model.js';
import { stackSubject } from '../../../lib/findings/subject.js';
import { FindingTracker } from '../../../lib/findings/tracker.js';

const leak = {
  kind: 'leak',
  subject: stackSubject('ingress:shop/web'),
  summary: 'It leaks.',
  evidence: [],
  next: 'Approve it.',
};
const found = (...findings) => ({ findings, covers: () => true });

function trackerWith(finding) {
  const tracker = new FindingTracker();
  tracker.update(found(finding), 'prod', 0);
  return tracker;
}

it('raises an open finding once a day', () => {
  const tracker = trackerWith(leak);
  expect([0, 86_399_000, 86_400_000].map((now) => tracker.raise(now, new Map()).length)).toEqual([1, 0, 1]);
});

it('keeps the id and the age of a finding that is reworded', () => {
  const tracker = trackerWith(leak);
  const [{ id, since }] = tracker.open;
  const changes = tracker.update(found({ ...leak, summary: 'Other words.', evidence: ['more'] }), 'prod', 60_000);
  expect([changes, tracker.open]).toMatchObject([{ opened: [], closed: [] }, [{ id, since, summary: 'Other words.' }]]);
});

it('gives each cluster, kind and subject an id of its own', () => {
  const variants = [
    toReported(leak, 'prod'),
    toReported(leak, 'staging'),
    toReported({ ...leak, kind: 'leak-held' }, 'prod'),
    toReported({ ...leak, subject: { ...leak.subject, type: 'cluster' } }, 'prod'),
  ];
  expect(new Set(variants.map(({ id }) => id)).size).toBe(4);
});

it('leaves a finding open that the run did not reach', () => {
  const tracker = trackerWith(leak);
  tracker.update({ findings: [], covers: () => false }, 'prod', 60_000);
  expect(tracker.open).toHaveLength(1);
});
