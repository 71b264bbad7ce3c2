import * as z from 'zod';
import type { ControllerScope } from '../../../controllers/discovery/scope.js';
import type { Publishing } from '../../../controllers/profiles/profile.js';
import { warningSchema } from '../../../controllers/warnings.js';

export const statusLeaseName = (scope: ControllerScope): string => `status#${scope}`;

const contestSchema = z.object({
  /** The names in the status that other Services published. */
  names: z.array(z.string()),
  services: z.array(z.string()),
  /** Since when none of those Services exists. */
  goneSince: z.number().optional(),
});

/** Another Service's claim to an address. It is remembered, because a Service that is being re-created publishes nothing for a while. */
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
  /** What its flags said when the controller's own writes agreed with them. */
  confirmed: z.custom<Publishing>().optional(),
  /** The names that the source has published, the latest last. */
  names: z.array(z.string()),
});

/** What is known of a source that was read from flags. */
export type SourceRecord = z.infer<typeof sourceRecordSchema>;

export const scopeStateSchema = z.object({
  /** By each object's UID. */
  drift: z.record(z.string(), driftRecordSchema).default({}),
  /** By each stack's name. They only show that a status is right; nothing is ever written from them. */
  albs: z.record(z.string(), knownAlbSchema).default({}),
  /** By the workload of each discovered install. */
  sources: z.record(z.string(), sourceRecordSchema).default({}),
  /** For a controller that publishes only what it has routed: the generation that it gave an address, by each Ingress's UID. */
  routed: z.record(z.string(), z.number()).default({}),
});

/** What a status run carries to the next, for one scope. */
export type ScopeState = z.infer<typeof scopeStateSchema>;
