import type { Message } from '../../util/message.js';
import type { Subject } from '../subject.js';

/** The classes of findings that have an alarm. */
export const ALARM_METRICS = [
  'InvalidParameters',
  'FailingClusters',
  'SickControllers',
  'BlockedDeletions',
  'NewLeaks',
  'BreakerTrips',
] as const;

export type AlarmMetric = (typeof ALARM_METRICS)[number];

/** These alarms stay red while one of their findings is open. `NewLeaks` only marks an arrival. */
export const LASTING_ALARMS = ALARM_METRICS.filter((name) => name !== 'NewLeaks');

/** `critical` keeps an alarm red, `warning` asks for action in time, and `info` asks for none. The gravest is first. */
export const SEVERITIES = ['critical', 'warning', 'info'] as const;

export type Severity = (typeof SEVERITIES)[number];

/** The causes of `access-denied`, and the causes of `leak-held` other than a guard. */
export const REASONS = [
  'cluster-unauthorized',
  'cluster-forbidden',
  'aws-denied',
  'superseded',
  'still-claimed',
  'breaker',
] as const;

export type Reason = (typeof REASONS)[number];

/**
 * The check that looks for a kind of finding:
 * - `fleet`: the dispatcher, about parameters and pauses.
 * - `access`: every run, about reaching its cluster and finishing.
 * - `addresses` and `health`: those phases of a status run.
 * - `cleanup`: every cleanup run. `leftovers`: only the cleanup runs that read ELB's own lists.
 * - `doctor`: that command alone. Its findings are printed and never stored.
 */
type CheckName = 'fleet' | 'access' | 'addresses' | 'health' | 'cleanup' | 'leftovers' | 'doctor';

/** What an entry makes of the facts of one case. */
export interface Description {
  subject: Subject;
  reason?: Reason;
  summary: string;
  evidence: Message[];
  /** What the reader should do. */
  next: Message;
  /** Estimated from list prices, in US dollars. */
  monthlyCost?: number;
  /** ISO 8601. The earliest time at which the warden deletes the stack without an approval. */
  deletesAt?: string;
  /** ISO 8601. When the warden last applied a remedy that has not yet cured the controller. */
  remedyAt?: string;
  /** A remedy is moments away, so the announcement waits for it. */
  remedyPending?: true;
  /** Nobody has to act on this case, so its severity is `info` and it raises no alarm, whatever its kind. */
  expected?: true;
  /** Raises this alarm in place of the kind's own, which makes the finding `critical`. */
  alarm?: AlarmMetric;
}

/** Everything about one kind of finding. */
export interface Entry<Facts> {
  check: CheckName;
  severity: Severity;
  alarm?: AlarmMetric;
  /** How long a finding must stay open before anyone is notified. */
  quietFor?: number;
  /** A short clause for a subject line. `object` is the finding's subject, in words. */
  headline(object: string): string;
  describe(facts: Facts): Description;
}

export const entry = <Facts>(definition: Entry<Facts>): Entry<Facts> => definition;
