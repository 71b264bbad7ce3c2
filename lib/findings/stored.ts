import * as z from 'zod';
import { messageSchema } from '../util/message.js';
import { ALARM_METRICS, REASONS } from './catalogue/entry.js';
import type { FindingKind } from './catalogue/index.js';
import { CATALOGUE } from './catalogue/index.js';
import type { TrackedFinding } from './model.js';
import { ENDINGS, toReported } from './model.js';
import { SUBJECT_TYPES } from './subject.js';
import type { StoredFindings } from './tracker.js';

export const trackedFindingSchema = z
  .object({
    kind: z.enum(Object.keys(CATALOGUE) as FindingKind[]),
    reason: z.enum(REASONS).optional(),
    subject: z.object({ type: z.enum(SUBJECT_TYPES), name: z.string() }),
    summary: z.string(),
    evidence: z.array(messageSchema),
    next: messageSchema,
    monthlyCost: z.number().optional(),
    deletesAt: z.string().optional(),
    remedyAt: z.string().optional(),
    remedyPending: z.literal(true).optional(),
    expected: z.literal(true).optional(),
    canWait: z.literal(true).optional(),
    alarm: z.enum(ALARM_METRICS).optional(),
    cluster: z.string(),
    since: z.string(),
  })
  .transform(({ cluster, since, ...finding }): TrackedFinding => ({ ...toReported(finding, cluster), cluster, since }));

export const closedFindingSchema = z.intersection(trackedFindingSchema, z.object({ ending: z.enum(ENDINGS) }));

export const deletionSchema = z.object({
  stack: z.string(),
  at: z.string().optional(),
  decidedBy: z.string(),
  resources: z.array(z.string()),
  monthlyCost: z.number(),
});

export const storedFindingsSchema: z.ZodType<StoredFindings> = z.object({
  open: z
    .array(
      z.object({ finding: trackedFindingSchema, announced: z.boolean().optional(), raisedAt: z.number().optional() }),
    )
    .default([]),
  closed: z.array(closedFindingSchema).default([]),
  deletions: z.array(deletionSchema).optional(),
  alarmsDigest: z.string().optional(),
});
