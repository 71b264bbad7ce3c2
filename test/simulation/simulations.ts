import { simulateHealing } from './healing.js';
import { simulateIdentity } from './identity.js';
import { simulatePaging } from './paging.js';
import { simulate } from './simulate.js';

export { secondsToRemedy } from './healing.js';
export { playHealthyDay } from './healthy-day.js';

/** Each plays a seed, and returns the promises that were broken and how much the warden did. */
export const SIMULATIONS = {
  cleanup: simulate,
  healing: simulateHealing,
  identity: simulateIdentity,
  paging: simulatePaging,
};
