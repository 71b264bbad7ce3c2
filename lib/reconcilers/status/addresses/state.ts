import * as z from 'zod';
import type { ControllerScope } from '../../../controllers/discovery/scope.js';
import type { Publishing } from '../../../controllers/profiles/profile.js';
import { warningSchema } from '../../../controllers/warnings.js';

export const statusLeaseName = (scope: ControllerScope): string => `status#${scope}`;

const contestSchema = z.object({
  /** The names in the status that other Services published. */
  names: z.array(z.string()),
  services: z.array(z.string()),
  /** When all of those Services were first seen to be gone. */
  goneSince: z.number().optional(),
});

/**
 * Another Service's claim to an address. Stored because a Service that is being re-created publishes nothing for a
 * while.
 */
export type Contest = z.infer<typeof contestSchema>;

const driftRecordSchema = z.object({
  /** Since when the status has been wrong. Not set while it is right. */
  since: z.number().optional(),
  triedAt: z.number().optional(),
  repairedAt: z.number().optional(),
  /** How many of our repairs in a row were undone. */
  undone: z.number().optional(),
  /** Until when the warden stays out of a fight over this status. */
  backOffUntil: z.number().optional(),
  warning: warningSchema.optional(),
  contest: contestSchema.optional(),
});

/** What the warden remembers of one object that drifts, or that it repaired a short while ago. */
export type DriftRecord = z.infer<typeof driftRecordSchema>;

const knownAlbSchema = z.object({ ids: z.array(z.string()), names: z.array(z.string()) });

/** The ARNs and DNS names of the load balancers that one stack's Ingresses publish. */
export type KnownAlb = z.infer<typeof knownAlbSchema>;

const sourceRecordSchema = z.object({
  /** What the controller's flags said to publish when its own status writes last agreed with them. */
  confirmed: z.custom<Publishing>().optional(),
  /** The names that the source has published, the latest last. */
  names: z.array(z.string()),
});

/** What is known of a source that was read from flags. */
export type SourceRecord = z.infer<typeof sourceRecordSchema>;

export const scopeStateSchema = z.object({
  /** Keyed by object UID. */
  drift: z.record(z.string(), driftRecordSchema).default({}),
  /** Keyed by stack name. Used only to confirm that a status is right, never as the source of a write. */
  albs: z.record(z.string(), knownAlbSchema).default({}),
  /** Keyed by the workload of each discovered install. */
  sources: z.record(z.string(), sourceRecordSchema).default({}),
  /**
   * The generation of each Ingress, by UID, that the controller gave an address. Kept only for a controller that
   * publishes an address after it has loaded the route.
   */
  routed: z.record(z.string(), z.number()).default({}),
  /** The addresses that a controller last gave each Gateway, by UID, and the generation that they were for. */
  gateways: z.record(z.string(), z.object({ generation: z.number(), names: z.array(z.string()) })).default({}),
});

/** What a status run carries to the next, for one scope. */
export type ScopeState = z.infer<typeof scopeStateSchema>;
