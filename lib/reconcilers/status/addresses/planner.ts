import { buildsElsewhere } from '../../../controllers/discovery/installs.js';
import { LBC_SCOPE } from '../../../controllers/discovery/scope.js';
import { hasClassConflict } from '../../../controllers/discovery/serving.js';
import { digestOf, isCurrentWarning, latestWarning } from '../../../controllers/warnings.js';
import type { StatusObject } from '../../../kube/model.js';
import { isIgnored } from '../../../kube/model.js';
import { advanceDrift, contestOf, hasAddress, isRepairDue, judgeDrift } from './drift.js';
import type {
  AddressResolution,
  ObjectServing,
  RepairDetails,
  StatusInput,
  StatusOutcome,
  StatusPlan,
  Unserved,
} from './model.js';
import { isRight } from './sources/address-source.js';
import { resolveOnAlb, servingOnAlb } from './sources/alb.js';
import { resolveInClass, servingInClass } from './sources/class.js';
import { advanceGivenAddresses, resolveGateway, servingOfGateway } from './sources/gateway.js';
import { resolveService, servingOfService } from './sources/service.js';
import { advanceRouted } from './sources/trust.js';
import type { DriftRecord, ScopeState } from './state.js';

/** An object whose status is not right. */
export interface DriftingObject {
  object: StatusObject;
  served: ObjectServing;
}

function place(object: StatusObject, input: StatusInput): ObjectServing | Unserved | undefined {
  if (object.kind === 'Service') return servingOfService(object, input);
  if (object.kind === 'Gateway') return servingOfGateway(object, input);
  return input.scope === LBC_SCOPE ? servingOnAlb(object, input) : servingInClass(object, input);
}

function resolve(
  { object, served }: DriftingObject,
  { listeners }: RepairDetails,
  input: StatusInput,
): AddressResolution {
  if (object.kind === 'Service') return resolveService(object, served, listeners, input);
  if (object.kind === 'Gateway') return resolveGateway(object, served, input);
  return served.by === 'alb' ? resolveOnAlb(object, served, listeners, input) : resolveInClass(object, served, input);
}

/**
 * Returns the outcome of an object that needs no repair, or the drift of one that may. Undefined if the object is out
 * of scope or has nothing to report.
 */
function compare(object: StatusObject, input: StatusInput): StatusOutcome | DriftingObject | undefined {
  const isLive = object.terminatingSince === undefined;
  if (isIgnored(object)) return undefined;
  if (isLive && object.kind === 'Ingress' && hasClassConflict(object))
    return { object, verdict: { type: 'class-conflict' } };
  const served = place(object, input);
  if (!served) return undefined;
  if ('rivals' in served) return isLive ? { object, verdict: { type: 'shared', ...served } } : undefined;
  const install = 'controller' in served ? served.controller?.install : undefined;
  if (install && buildsElsewhere(install, { ...input.config, vpcId: input.vpcId })) return undefined;
  const hasExpectedAddress = served.source !== undefined && isRight(object.statusAddresses, served.source);
  if ('whyUnserved' in served) {
    // Any other address shows that some controller serves it after all.
    const isUnserved = isLive && (hasExpectedAddress || !hasAddress(object));
    return isUnserved ? { object, verdict: { type: 'unserved', why: served.whyUnserved } } : undefined;
  }
  if (!isLive) return { object, served, verdict: { type: 'terminating' } };
  if (hasExpectedAddress || (served.fillOnly && hasAddress(object)))
    return { object, served, verdict: { type: 'right' } };
  return { object, served };
}

/** Compares each object's status with its source. */
export function findDrift(input: StatusInput): { others: StatusOutcome[]; drifting: DriftingObject[] } {
  const found = { others: [] as StatusOutcome[], drifting: [] as DriftingObject[] };
  for (const object of input.objects) {
    const compared = compare(object, input);
    if (compared && 'verdict' in compared) found.others.push(compared);
    else if (compared) found.drifting.push(compared);
  }
  return found;
}

/**
 * Returns the objects whose repair is due, least recently tried first, so that none starves when runs hit their
 * deadline.
 */
export function dueAmong(
  drifting: DriftingObject[],
  { config, state, leaderless, now }: StatusInput,
): DriftingObject[] {
  const { repairAfter } = config.status;
  const recordOf = ({ object }: DriftingObject): DriftRecord => state.drift[object.uid] ?? {};
  const isDue = (entry: DriftingObject): boolean =>
    isRepairDue(entry.object, recordOf(entry), {
      repairAfter,
      now,
      leaderless: leaderless.has(entry.served.controller?.key ?? ''),
    });
  return drifting.filter(isDue).sort((a, b) => (recordOf(a).triedAt ?? 0) - (recordOf(b).triedAt ?? 0));
}

/** Returns the outcome of an object whose repair is due, and its drift record updated with the latest Warning. */
function judge(entry: DriftingObject, before: DriftRecord, input: StatusInput): [StatusOutcome, DriftRecord] {
  const { object, served } = entry;
  const { config, now } = input;
  const about = { object, served, driftingSince: before.since };
  const details = input.details.get(object.uid);
  if (!details) return [{ ...about, verdict: { type: 'unread' } }, before];

  const { events, installChanged } = details;
  const hasWarning = events.length > 0 || before.warning !== undefined;
  const revision = hasWarning && { ...object, digest: digestOf(object) };
  const warning = revision ? latestWarning(revision, served.controller?.profile, events, before.warning) : undefined;
  const record = { ...before, warning };
  const verdict = judgeDrift({
    object,
    record,
    resolution: resolve(entry, details, input),
    // The ALB routes this Ingress, so a Service's address on it is left over from its old class.
    takeOver: config.status.takeOver || served.by === 'alb',
    now,
  });
  // If the controller's flags have changed since its workload was listed, or are unread, the status may be right.
  const mustWait = verdict.type === 'repair' && (installChanged || input.hasUnreadInput);
  return [
    {
      ...about,
      verdict: mustWait ? { type: 'waiting' } : verdict,
      warning: isCurrentWarning(warning) ? warning : undefined,
    },
    record,
  ];
}

const albsIn = (outcomes: StatusOutcome[]): ScopeState['albs'] =>
  Object.fromEntries(
    outcomes.flatMap(({ served }) =>
      served?.alb ? [[served.alb.stack, { ids: served.alb.ids, names: served.alb.names }]] : [],
    ),
  );

/** Says what to do about each object of one scope, and what to remember for the next run. */
export function planStatus(input: StatusInput): StatusPlan {
  const { state, publishers, details, now } = input;
  const { others: outcomes, drifting } = findDrift(input);
  const drift = advanceDrift(
    state.drift,
    drifting.map(({ object }) => object),
    now,
  );
  const due = new Set(dueAmong(drifting, input));

  for (const entry of drifting) {
    const { object, served } = entry;
    const record = drift[object.uid] ?? {};
    // Record a contest as soon as drift is seen, since the other Service may be gone by the time the repair is due.
    const contest =
      publishers && hasAddress(object) ? contestOf(object, served.source, record.contest, publishers, now) : undefined;
    drift[object.uid] = { ...record, contest };
    if (!due.has(entry)) outcomes.push({ object, served, verdict: { type: 'waiting' }, driftingSince: record.since });
  }

  const isCutShort = [...due].some(({ object }) => !details.has(object.uid));
  for (const entry of due) {
    const [outcome, record] = judge(entry, drift[entry.object.uid] ?? {}, input);
    // When a run hits its deadline, the objects that it judged move to the back of the queue. An object that needs a
    // repair moves back when the write is attempted.
    const movesToBack = isCutShort && outcome.verdict.type !== 'unread' && outcome.verdict.type !== 'repair';
    drift[entry.object.uid] = movesToBack ? { ...record, triedAt: now } : record;
    outcomes.push(outcome);
  }

  const repairs = outcomes.flatMap(({ object, verdict }) =>
    verdict.type === 'repair' ? [{ object, addresses: verdict.addresses }] : [],
  );
  return {
    outcomes,
    repairs,
    state: {
      drift,
      albs: albsIn(outcomes),
      sources: Object.fromEntries([...input.sources].map(([key, { record }]) => [key, record])),
      routed: advanceRouted(state.routed, outcomes),
      gateways: advanceGivenAddresses(input),
    },
  };
}
