import { MINUTE } from '../../util/time.js';
import type { Watch } from '../health/history.js';

/** What the warden remembers of one Ingress that drifts, or that it repaired a short while ago. */
export interface Track {
  /** Since when it drifts. Absent while it is right. */
  since?: number;
  triedAt?: number;
  repairedAt?: number;
  /** How many of our repairs in a row were undone. */
  undone?: number;
  pausedUntil?: number;
  /** Kept because Events expire after an hour, and the rejection does not. */
  rejection?: { generation: number; at: number; message: string };
}

export interface LaneMemory {
  /** By UID. */
  tracks: Record<string, Track>;
  watch: Watch;
  /** In LBC's scope only: the other lanes, so that the findings of a removed class can be closed. */
  lanes?: string[];
}

export const blankLane = (): LaneMemory => ({ tracks: {}, watch: { changes: [] } });

/** A repair that holds this long was not part of a fight. Controllers resync about once a minute. */
export const FIGHT_WINDOW = 10 * MINUTE;
export const FIGHT_ROUNDS = 3;
export const FIGHT_PAUSE = 30 * MINUTE;
