import type { Message } from '../../util/message.js';
import type { Subject } from '../subject.js';

/** The classes of findings that have an alarm. */
export const ALARM_METRICS = [
  'EntryPointsDown',
  'InvalidParameters',
  'FailingClusters',
  'SickControllers',
  'BlockedDeletions',
  'NewLeaks',
  'BreakerTrips',
] as const;

export type AlarmMetric = (typeof ALARM_METRICS)[number];

/**
 * The alarms that stay in ALARM while any of their findings is open. `NewLeaks` only counts new and daily reminded
 * leaks.
 */
export const LASTING_ALARMS = ALARM_METRICS.filter((name) => name !== 'NewLeaks');

/** Most severe first. `critical` pages, `warning` can wait until morning, and `info` needs no action. */
export const SEVERITIES = ['critical', 'warning', 'info'] as const;

export type Severity = (typeof SEVERITIES)[number];

/**
 * The only reasons to wake someone, gravest first:
 * - `entry-point`: an entry point is down.
 * - `controller`: a controller cannot work, and the warden is not curing it.
 * - `warden`: the warden is broken, or blind to a cluster that it saw before.
 */
export const IMPACTS = ['entry-point', 'controller', 'warden'] as const;

export type Impact = (typeof IMPACTS)[number];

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
 * The check that looks for a kind of finding. Only that check can close such a finding, and only if it completed.
 * - `fleet`: the dispatcher, about parameters and pauses.
 * - `access`: every run, about reaching its cluster and finishing.
 * - `addresses`, `entry-points`: those phases of a status run.
 * - `health`: the diagnosis of each controller. The checks from `absent-controllers` to `probes` run beside it.
 * - `cleanup`: every cleanup run. `leftovers`: only the cleanup runs that read ELB's own lists.
 * - `dangling-pointers`: every cleanup run, apart from its work on the stack that the pointers led to.
 * - `doctor`: only `ingress-warden doctor`, whose findings are printed and never stored.
 */
export type CheckName =
  | 'fleet'
  | 'access'
  | 'addresses'
  | 'entry-points'
  | 'health'
  | 'absent-controllers'
  | 'unrecognised-controllers'
  | 'gateways'
  | 'routes'
  | 'webhooks'
  | 'probes'
  | 'cleanup'
  | 'leftovers'
  | 'dangling-pointers'
  | 'doctor';

/** The content of a finding, as a catalogue entry builds it from the facts. */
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
  /** True when a remedy is about to be applied. The notification waits for the remedy. */
  remedyPending?: true;
  /** True when nobody has to act. The severity is then `info` and no alarm is raised, whatever the kind. */
  expected?: true;
  /** True when this case of a kind that pages can wait until morning. The severity is then `warning`; the alarm stays. */
  canWait?: true;
  /** Overrides the alarm of the finding's kind. */
  alarm?: AlarmMetric;
}

/** A kind is `critical` exactly when it pages, and then `pages` says why. */
type Urgency = { severity: 'critical'; pages: Impact } | { severity: 'warning' | 'info'; pages?: undefined };

/** Everything about one kind of finding. */
export type Entry<Facts> = Urgency & {
  check: CheckName;
  /** The alarm that counts these findings. An alarm has no bearing on whether they page. */
  alarm?: AlarmMetric;
  /** How long a finding must stay open before anyone is notified. */
  quietFor?: number;
  /** A short clause for a subject line. `object` is the finding's subject, in words. */
  headline(object: string): string;
  describe(facts: Facts): Description;
};

export const entry = <Facts>(definition: Entry<Facts>): Entry<Facts> => definition;
