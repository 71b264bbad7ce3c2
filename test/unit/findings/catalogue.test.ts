import { expect, it } from 'vitest';
import { CATALOGUE } from '../../../lib/findings/catalogue/index.js';
import { alarmOf, holdsAlarm, impactOf, severityOf } from '../../../lib/findings/model.js';

const entries = Object.entries(CATALOGUE);

it('nothing that cleanup finds pages', () => {
  const ofCleanup = entries.filter(([, { check }]) => ['cleanup', 'leftovers', 'dangling-pointers'].includes(check));
  expect(ofCleanup.map(([kind]) => kind)).toContain('deletion-stuck');
  expect(ofCleanup.filter(([, { pages }]) => pages)).toEqual([]);
});

it('each kind that pages holds an alarm, since the dispatcher hears only of those', () => {
  const without = entries.filter(([kind, { pages }]) => pages && !holdsAlarm({ kind }));
  // This kind sets its alarm for each finding that pages.
  expect(without.map(([kind]) => kind)).toEqual(['no-controller']);
});

it.each([
  [{ kind: 'no-leader' }, 'critical', 'controller', 'SickControllers'],
  [{ kind: 'no-leader', expected: true }, 'info', undefined, undefined],
  [{ kind: 'cluster-unreachable' }, 'critical', 'warden', 'FailingClusters'],
  [{ kind: 'cluster-unreachable', canWait: true }, 'warning', undefined, 'FailingClusters'],
  [{ kind: 'work-hangs' }, 'warning', undefined, 'SickControllers'],
  [{ kind: 'deletion-stuck' }, 'warning', undefined, 'BlockedDeletions'],
  [{ kind: 'leak-held', alarm: 'BreakerTrips' }, 'warning', undefined, 'BreakerTrips'],
])('%o is %s, pages for %s and raises %s', (finding, ...expected) => {
  expect([severityOf(finding), impactOf(finding), alarmOf(finding)]).toEqual(expected);
});
