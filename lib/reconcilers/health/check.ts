import type { Finding } from '../../findings/model.js';
import type { KubeReader } from '../../kube/model.js';
import type { DiagnosisInput } from './diagnose.js';
import { diagnose } from './diagnose.js';
import type { ControllerActivity, ControllerHistory } from './history.js';
import { advanceHistory, isBrieflyUnread } from './history.js';
import { otherClassOf } from './observe.js';

export interface HealthCheck {
  history: ControllerHistory;
  /** Not set when the run could not tell. The findings of the last run then stand. */
  findings?: Finding[];
}

/** Says whether one controller works, from its Lease and from what the status run saw of its Ingresses. */
export async function checkHealth(
  kube: KubeReader,
  input: Omit<DiagnosisInput, 'otherClass'>,
  activity: ControllerActivity,
): Promise<HealthCheck> {
  const { scope, config, reading, now } = input;
  const history = advanceHistory(input.history, reading, activity, now);
  if (isBrieflyUnread(history, now)) return { history };
  const otherClass = history.symptom && (await otherClassOf(kube, config, scope, reading.lease));
  return { history, findings: diagnose({ ...input, history, otherClass }) };
}
