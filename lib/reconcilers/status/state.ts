import * as z from 'zod';
import type { ControllerScope } from '../../controllers/scope.js';
import { warningSchema } from '../../controllers/warnings.js';
import type { StateFormat } from '../../store/leased-state.js';
import { MINUTE } from '../../util/time.js';
import type { ControllerHistory } from '../health/history.js';
import { controllerHistorySchema } from '../health/history.js';

export const statusLeaseName = (scope: ControllerScope): string => `status#${scope}`;

const contestSchema = z.object({
  /** The names in the status that other Services published. */
  names: z.array(z.string()),
  services: z.array(z.string()),
  /** Since when none of those Services exists. */
  goneSince: z.number().optional(),
});

/** Remembered, because a Service that is being re-created publishes nothing for a while. */
export type Contest = z.infer<typeof contestSchema>;

const driftRecordSchema = z.object({
  /** Since when it drifts. Not set while it is right. */
  since: z.number().optional(),
  triedAt: z.number().optional(),
  repairedAt: z.number().optional(),
  /** How many of our repairs in a row were undone. */
  undone: z.number().optional(),
  pausedUntil: z.number().optional(),
  rejection: warningSchema.optional(),
  contest: contestSchema.optional(),
});

/** What the warden remembers of one object that drifts, or that it repaired a short while ago. */
export type DriftRecord = z.infer<typeof driftRecordSchema>;

/** By each object's UID. */
export type DriftRecords = Record<string, DriftRecord>;

const knownAlbSchema = z.object({ ids: z.array(z.string()), names: z.array(z.string()) });

/** The ARNs and DNS names of the load balancers that one stack's Ingresses publish. */
export type KnownAlb = z.infer<typeof knownAlbSchema>;

/** By the stack's name. They show that a status is right; nothing is ever written from them. */
export type KnownAlbs = Record<string, KnownAlb>;

/** What a status run carries to the next, for one ControllerScope. */
export interface ScopeState {
  drift: DriftRecords;
  /** In LBC's scope only: the LoadBalancer Services that have no address. */
  services?: DriftRecords;
  /** In LBC's scope only: the classes that have state, so that the findings of one that is removed can be closed. */
  classes?: string[];
  /** In LBC's scope only. */
  albs?: KnownAlbs;
  /** The first release kept this here. It moves to the health state. */
  history?: ControllerHistory;
}

export const SCOPE_FORMAT: StateFormat<ScopeState> = {
  schema: z
    .object({
      tracks: z.record(z.string(), driftRecordSchema).default({}),
      services: z.record(z.string(), driftRecordSchema).optional(),
      watch: controllerHistorySchema.optional(),
      lanes: z.array(z.string()).optional(),
      albs: z.record(z.string(), knownAlbSchema).optional(),
    })
    .transform(({ tracks, watch, lanes, ...same }) => ({ ...same, drift: tracks, history: watch, classes: lanes })),
  toStored: ({ drift, services, history, classes, albs }) => ({
    tracks: drift,
    services,
    watch: history,
    lanes: classes,
    albs,
  }),
};

/** A repair that holds this long was not part of a fight. Controllers resync about once a minute. */
export const FIGHT_WINDOW = 10 * MINUTE;
export const FIGHT_ROUNDS = 3;
export const FIGHT_PAUSE = 30 * MINUTE;
