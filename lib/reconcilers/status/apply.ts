import pMap from 'p-map';
import type { Finding } from '../../findings/kinds.js';
import type { Action } from '../../findings/run-report.js';
import { KubeError } from '../../kube/errors.js';
import type { EventRecorder } from '../../kube/events.js';
import type { Kube } from '../../kube/model.js';
import { labelOf } from '../../kube/model.js';
import type { Gate } from '../../store/gate.js';
import type { Clock } from '../../util/time.js';
import { describeAddresses, describeRefused } from './findings.js';
import type { Repair } from './planner.js';

const CONCURRENT_WRITES = 16;

export interface Writer {
  kube: Kube;
  gate: Gate;
  events: EventRecorder;
  clock: Clock;
  actions: Action[];
}

/** One Ingress that fails must not stop the others. Being throttled, refused or out of time concerns them all. */
const stopsTheLane = (error: unknown): boolean =>
  !(error instanceof KubeError) || [401, 403, 429].includes(error.status ?? 0);

/** Writes the repairs and notes each in its track. Throws the first error, once every write under way has ended. */
export async function applyRepairs(
  { kube, gate, events, clock, actions }: Writer,
  repairs: Repair[],
  observations: Finding[],
): Promise<void> {
  const errors: unknown[] = [];
  const done: Repair[] = [];
  let stopped = false;

  async function write(repair: Repair): Promise<void> {
    const { ingress, addresses, track } = repair;
    if (stopped) return;
    try {
      const outcome = await gate(() => {
        track.triedAt = clock.now();
        return kube.writeStatus(ingress, addresses);
      });
      if (outcome.result === 'refused') observations.push(describeRefused(ingress, outcome.reason));
      if (outcome.result !== 'done') return;
      track.repairedAt = clock.now();
      done.push(repair);
    } catch (error) {
      errors.push(error);
      stopped ||= stopsTheLane(error);
    }
  }
  await pMap(repairs, write, { concurrency: CONCURRENT_WRITES });

  const change = ({ ingress, addresses }: Repair): string =>
    `${describeAddresses(ingress.published)} → ${describeAddresses(addresses)}`;
  for (const repair of done)
    actions.push({ type: 'repaired-status', object: labelOf(repair.ingress), detail: change(repair) });
  if (!stopped)
    await events.record(
      gate,
      done.map((repair) => ({
        on: repair.ingress,
        reason: 'StatusRepaired',
        message: `The controller did not publish the address: ${change(repair)}`,
      })),
    );
  if (errors.length > 0) throw errors[0];
}
