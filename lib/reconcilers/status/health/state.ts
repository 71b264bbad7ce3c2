import * as z from 'zod';
import { incarnationSchema } from '../../../config/incarnation.js';
import { gatewayClassSummarySchema } from '../../../controllers/discovery/gateways.js';
import { knownInstallsSchema } from '../../../controllers/discovery/install-cache.js';
import { readState, stateKey } from '../../../store/leased-state.js';
import type { Table } from '../../../store/table.js';
import { clusterPartition } from '../../../store/table.js';
import { outageSchema } from '../outage.js';
import type { ControllerHistory } from './history.js';
import { controllerHistorySchema, NO_HISTORY } from './history.js';

/** The health lease also guards cluster-wide state: the installs, the list of classes, and API server outages. */
export const HEALTH_LEASE = 'health';

const openRemedySchema = z.object({
  at: z.number(),
  verdict: z.enum(['no-leader', 'stalled-leader']),
  remedy: z.object({
    type: z.enum(['evict', 'restart']),
    target: z.object({ kind: z.string(), namespace: z.string(), name: z.string() }),
  }),
  /** True when the API server confirmed the remedy. False when the reply was lost, or the run ended first. */
  confirmed: z.boolean(),
  /** Timestamp of the leader's last sign of life before the remedy. */
  signStampedAt: z.number(),
});

/** A controller's last remedy, kept until the controller is cured. */
export type OpenRemedy = z.infer<typeof openRemedySchema>;

const healingRecordSchema = z.object({
  /** When the last remedy was journalled. The cooldown runs from this time, whatever the remedy's result. */
  lastAt: z.number(),
  /**
   * The number of remedies since the last cure. A remedy counts once journalled, unless it is known not to have
   * happened.
   */
  attempts: z.number(),
  open: openRemedySchema.optional(),
  /** Why the API server refused the last remedy. */
  refusal: z.string().optional(),
  gaveUp: z.literal(true).optional(),
});

/** The remedies that one controller has had. */
export type HealingRecord = z.infer<typeof healingRecordSchema>;

export const healthStateSchema = z.object({
  incarnation: incarnationSchema.optional(),
  /** The EKS cluster's tags, kept so that a page has them when EKS cannot be read. */
  tags: z.record(z.string(), z.string()).optional(),
  installs: knownInstallsSchema.optional(),
  /** The classes that have state, so that the findings of one that is no longer served can be closed. */
  classes: z.array(z.string()).default([]),
  /** Set once an ephemeral cluster has been seen to have nodes. See teardown.ts. */
  nodes: z.object({ goneSince: z.number().optional() }).optional(),
  outage: outageSchema.optional(),
  /** Set once a run has listed the routes. From then on, unread routes count as unread Gateways do. */
  hasReadRoutes: z.literal(true).optional(),
  /** When each Gateway and route that still waits for an answer was first seen, by UID and generation. */
  waitingSince: z.record(z.string(), z.number()).optional(),
  /** For the command `status`. */
  gatewayClasses: z.array(gatewayClassSummarySchema).optional(),
  /** When a dry run last got past the controllers' admission webhooks. */
  webhooksAnsweredAt: z.number().optional(),
  /** Keyed by controller key. */
  controllers: z.record(z.string(), controllerHistorySchema).default({}),
  /** Keyed by workload, so that a change to the cluster's parameter does not reset the limits on remedies. */
  healing: z.record(z.string(), healingRecordSchema).default({}),
});

export type HealthState = z.infer<typeof healthStateSchema>;

/** Uses `Object.hasOwn` because a key can be a class's name, which could be "constructor". */
export const historyOf = ({ controllers }: HealthState, key: string): ControllerHistory =>
  (Object.hasOwn(controllers, key) && controllers[key]) || NO_HISTORY;

export const remembersProbes = ({ controllers }: HealthState): boolean =>
  Object.values(controllers).some(({ probes }) => probes);

/** Reads the health state without the lease, for a run or a command that does not hold it. */
export const readHealthState = (table: Table | undefined, arn: string): Promise<HealthState> =>
  readState(table, stateKey(clusterPartition(arn), HEALTH_LEASE), healthStateSchema);
