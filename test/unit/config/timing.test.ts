import { expect, it } from 'vitest';
import { CLOCK_SKEW, TIMING } from '../../../lib/config/timing.js';

it('ends every lease before the next run is due', () => {
  for (const { runTime, interval } of Object.values(TIMING)) expect(runTime + CLOCK_SKEW).toBeLessThan(interval);
});
