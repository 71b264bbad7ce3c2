import { expect, it } from 'vitest';
import { comparedWith, isExpired } from '../../../lib/controllers/leases.js';

const NOW = 1_000_000_000;
const ago = (seconds) => NOW - seconds * 1000;

it.each([
  ['that is fresh', 5, undefined, 'held'],
  ['that is read for the first time', 120, undefined, 'unproven'],
  ['that was the same a minute ago', 120, { renewedAt: ago(120), at: ago(60) }, 'expired'],
  ['that was the same a second ago', 120, { renewedAt: ago(120), at: ago(1) }, 'unproven'],
  ['that a slow clock has renewed since the last read', 120, { renewedAt: ago(180), at: ago(60) }, 'held'],
  ['that was last renewed after the last read', 50, { renewedAt: ago(62), at: ago(60) }, 'unproven'],
  ['that was restored with an older time', 900, { renewedAt: ago(62), at: ago(60) }, 'unproven'],
])('a Lease %s', (_, age, earlier, expected) => {
  const { lease, isExpiryUnproven } = comparedWith({ lease: { renewedAt: ago(age), duration: 15_000 } }, earlier, NOW);
  const ifExpired = isExpiryUnproven ? 'unproven' : 'expired';
  expect(isExpired(lease, NOW) ? ifExpired : 'held').toBe(expected);
});
