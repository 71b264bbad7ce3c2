import type { Controller } from '../../../controllers/discovery/controller-map.js';
import type { Install } from '../../../controllers/profiles/profile.js';
import type { ControllerLease } from '../../../kube/model.js';
import { labelOf } from '../../../kube/model.js';
import type { PauseWatch } from '../../../store/pauses.js';
import { MINUTE } from '../../../util/time.js';
import type { LeaderFault, LimitsInput, NoRemedy } from './limits.js';
import { checkLimits, faultOf, waitBriefly, waitFor } from './limits.js';

/** No probe is sent during a pause, so allow time for the first probe after the pause ends. */
const AFTER_PAUSE = 2 * MINUTE;

/** Returns the key into `HealthState.healing`. Empty for a controller with no known workload, which gets no remedy. */
export const healingKeyOf = ({ install }: Controller): string => (install ? labelOf(install.workload) : '');

/**
 * Decides whether a controller may get a remedy now. Returns what to choose the remedy for, or why there is none.
 * Undefined if the controller needs no remedy, or healing is off.
 */
export function planHealing(
  input: LimitsInput,
  pause: Pick<PauseWatch, 'why' | 'endsAt'>,
): { fault: LeaderFault; install: Install; lease: ControllerLease } | NoRemedy | undefined {
  const { diagnosis, config, now } = input;
  const { controller, lease } = diagnosis;
  const fault = faultOf(diagnosis);
  if (config.heal.mode === 'off' || !fault || !lease) return undefined;
  if (pause.why) return waitFor(pause.why);
  if (now - pause.endsAt < AFTER_PAUSE) return waitBriefly('a pause has only just ended');
  return checkLimits(input) ?? (controller.install && { fault, install: controller.install, lease });
}
