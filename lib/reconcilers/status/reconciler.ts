import pMap from 'p-map';
import { ClusterNotFoundError } from '../../aws/errors.js';
import type { ClusterConfig } from '../../config/model.js';
import { describeScope, LBC_SCOPE, scopesOf } from '../../controllers/scope.js';
import type { Finding } from '../../findings/kinds.js';
import type { Action, RunReport } from '../../findings/run-report.js';
import { EventRecorder } from '../../kube/events.js';
import { gateFor } from '../../store/gate.js';
import { Slot } from '../../store/leased-state.js';
import { readRecord } from '../../store/records.js';
import { clusterPartition } from '../../store/table.js';
import { unique } from '../../util/collections.js';
import { Deadline, OutOfTimeError, TIMING } from '../../util/deadline.js';
import type { Ending } from '../finish-run.js';
import { conclude, endedBy } from '../finish-run.js';
import type { Access, Job, Platform } from '../platform.js';
import { applyRepairs } from './apply.js';
import { describeUnrepaired } from './findings.js';
import { share } from './observe.js';
import { reviewLanes } from './planner.js';
import type { LaneMemory } from './state.js';
import { blankLane } from './state.js';

type Slots = Map<string, Slot<LaneMemory>>;

export const statusSlotName = (scope: string): string => `status#${scope}`;

/** The object of a finding about the run as a whole. */
const WHOLE_RUN = 'status';

const idle = (slot: Slot<LaneMemory>): Ending => {
  slot.state.memory = { ...blankLane(), lanes: slot.state.memory.lanes };
  return { slot, outcome: 'complete', observations: [], covers: () => true };
};

/** Takes the lease of every scope that is free, and of every scope whose class has just left the config. */
async function openLanes(platform: Platform, config: ClusterConfig, deadline: Deadline): Promise<Slots> {
  const slots: Slots = new Map();
  const runId = platform.newRunId();
  const open = async (scope: string): Promise<void> => {
    const slot = await Slot.open(platform, {
      pk: clusterPartition(config.arn),
      name: statusSlotName(scope),
      runId,
      deadline,
      blank: blankLane(),
    });
    if (slot) slots.set(scope, slot);
  };
  try {
    await open(LBC_SCOPE);
    const classes = Object.keys(config.status.classes);
    const memory = slots.get(LBC_SCOPE)?.state.memory;
    await pMap(unique([...classes, ...(memory?.lanes ?? [])]), open, { stopOnError: false });
    if (memory) memory.lanes = classes;
    return slots;
  } catch (error) {
    await pMap(slots.values(), ({ lease }) => lease.release());
    throw error instanceof AggregateError ? error.errors[0] : error;
  }
}

async function runLanes(
  platform: Platform,
  config: ClusterConfig,
  access: Access,
  slots: Slots,
  actions: Action[],
): Promise<Ending[]> {
  const { clock, table } = platform;
  const cluster = await access.cloud.cluster(config.name);
  if (!cluster) {
    const expected = config.cleanup.afterClusterDeletion && (await readRecord(table, config.arn, clock.now()));
    if (expected) return [...slots.values()].map(idle);
    throw new ClusterNotFoundError(config.arn);
  }
  const kube = await access.kube(cluster);
  const events = new EventRecorder(kube, clock);
  const memories = new Map(
    [...slots]
      .filter(([scope]) => scopesOf(config.status).includes(scope))
      .map(([scope, slot]) => [scope, slot.state.memory]),
  );
  const plans = await reviewLanes(share(config, cluster, access.cloud, kube, clock), memories);

  return pMap(slots, async ([scope, slot]): Promise<Ending> => {
    let observations: Finding[] = [];
    try {
      const plan = await plans.get(scope)?.();
      if (!plan) return idle(slot);
      slot.state.memory = plan.memory;
      observations = plan.observations;
      if (config.status.mode === 'enforce')
        await applyRepairs(
          { kube, events, clock, actions, gate: gateFor(slot.lease, config.status.mode) },
          plan.repairs,
          observations,
        );
      else for (const { ingress, addresses } of plan.repairs) observations.push(describeUnrepaired(ingress, addresses));
      if (!plan.complete) throw new OutOfTimeError();
      return { slot, outcome: 'complete', observations, covers: ({ object }) => object !== plan.unjudged };
    } catch (error) {
      return endedBy(error, { slot, config, object: `${WHOLE_RUN} of ${describeScope(scope)}`, observations });
    }
  });
}

/** One status run: lease, observe, plan, apply, report. */
export async function reconcileStatus(platform: Platform, { config }: Job): Promise<RunReport> {
  const deadline = new Deadline(platform.clock, TIMING.status, platform.interrupt);
  const slots = await openLanes(platform, config, deadline);
  const actions: Action[] = [];
  let endings: Ending[];
  const access = platform.access(config, deadline);
  try {
    endings =
      config.status.mode === 'off' || slots.size === 0
        ? [...slots.values()].map(idle)
        : await runLanes(platform, config, access, slots, actions);
  } catch (error) {
    // The cluster failed as a whole. One finding says so, not one for each class.
    endings = [...slots].map(([scope, slot]) => {
      const ending = endedBy(error, { slot, config, object: WHOLE_RUN, observations: [] });
      return scope === LBC_SCOPE ? ending : { ...ending, observations: [], covers: () => false };
    });
  } finally {
    access.close();
  }
  return conclude(platform, { cluster: config.id, reconciler: 'status' }, endings, actions);
}
