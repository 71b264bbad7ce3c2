import * as z from 'zod';
import type { ControllerScope } from '../../controllers/scope.js';
import type { StateFormat } from '../../store/leased-state.js';
import { MINUTE } from '../../util/time.js';
import type { ControllerHistory } from '../health/history.js';
import { controllerHistorySchema } from '../health/history.js';

export const statusLeaseName = (scope: ControllerScope): string => `status#${scope}`;

const driftRecordSchema = z.object({
  /** Since when it drifts. Not set while it is right. */
  since: z.number().optional(),
  triedAt: z.number().optional(),
  repairedAt: z.number().optional(),
  /** How many of our repairs in a row were undone. */
  undone: z.number().optional(),
  pausedUntil: z.number().optional(),
  /** Kept because Events expire after an hour, and the rejection does not. */
  rejection: z.object({ generation: z.number(), at: z.number(), message: z.string() }).optional(),
});

/** What the warden remembers of one Ingress that drifts, or that it repaired a short while ago. */
export type DriftRecord = z.infer<typeof driftRecordSchema>;

/** What a status run carries to the next, for one ControllerScope. */
export interface ScopeState {
  /** By the Ingress's UID. */
  drift: Record<string, DriftRecord>;
  history: ControllerHistory;
  /** In LBC's scope only: the configured classes, so that the findings of one that is removed can be closed. */
  classes?: string[];
}

export const SCOPE_FORMAT: StateFormat<ScopeState> = {
  schema: z
    .object({
      tracks: z.record(z.string(), driftRecordSchema).default({}),
      watch: controllerHistorySchema.prefault({}),
      lanes: z.array(z.string()).optional(),
    })
    .transform(({ tracks, watch, lanes }) => ({ drift: tracks, history: watch, classes: lanes })),
  toStored: ({ drift, history, classes }) => ({ tracks: drift, watch: history, lanes: classes }),
};

/** A repair that holds this long was not part of a fight. Controllers resync about once a minute. */
export const FIGHT_WINDOW = 10 * MINUTE;
export const FIGHT_ROUNDS = 3;
export const FIGHT_PAUSE = 30 * MINUTE;
