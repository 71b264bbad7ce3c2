import type { Controller } from '../../../controllers/discovery/controller-map.js';
import type { Install } from '../../../controllers/profiles/profile.js';
import { KubeError } from '../../../kube/errors.js';
import type { ControllerLease } from '../../../kube/model.js';
import { labelOf } from '../../../kube/model.js';
import type { PauseWatch } from '../../../store/pauses.js';
import { shell } from '../../../util/text.js';
import { MINUTE } from '../../../util/time.js';
import type { ClusterReads } from '../cluster-reads.js';
import type { Diagnosis } from '../health/model.js';
import type { HealthState } from '../health/state.js';
import type { Fault, NoRemedy } from './limits.js';
import { checkLimits, faultOf, forbid, waitBriefly, waitFor } from './limits.js';
import { readControllerPods } from './pods.js';
import type { Remedy } from './remedy.js';
import { chooseRemedy } from './remedy.js';

/** No probe is sent in a pause. This is time for the first one after it. */
const AFTER_PAUSE = 2 * MINUTE;

/** Reads a sick controller's pods and chooses its remedy. It gets none if they cannot be read. */
export async function readAndChoose(
  { kube, clock, config }: ClusterReads,
  fault: Fault,
  install: Install,
  { holder }: ControllerLease,
): Promise<Remedy | NoRemedy> {
  try {
    const current = await readControllerPods({ kube, clock }, install, holder);
    return current ? chooseRemedy(fault, install, holder, current) : waitBriefly('its workload has just changed');
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    if (error.status !== 403) return waitFor(`its pods cannot be read (${error.message})`);
    return forbid(
      `the warden may not ${error.operation}; apply what this prints: ${shell`ingress-warden cluster grant --cluster ${config.id}`}`,
    );
  }
}

/** Empty for a controller with no known workload, which gets no remedy. */
export const healingKeyOf = ({ install }: Controller): string => (install ? labelOf(install.workload) : '');

/** The remedy for a controller, or why it gets none. Undefined if it needs none, or healing is off. It writes nothing. */
export async function planRemedy(
  reads: ClusterReads,
  diagnosis: Diagnosis,
  { healing }: HealthState,
  pause: PauseWatch,
): Promise<Remedy | NoRemedy | undefined> {
  const { config, clock } = reads;
  const { controller, lease } = diagnosis;
  const fault = faultOf(diagnosis);
  if (config.heal.mode === 'off' || !fault || !lease) return undefined;
  const { why: whyPaused, endsAt } = await pause.refresh();
  if (whyPaused) return waitFor(whyPaused);
  if (clock.now() - endsAt < AFTER_PAUSE) return waitBriefly('a pause has only just ended');
  const record = healing[healingKeyOf(controller)];
  const limit = checkLimits({ diagnosis, record, config, outage: reads.outage, now: clock.now() });
  return limit ?? (controller.install && readAndChoose(reads, fault, controller.install, lease));
}
