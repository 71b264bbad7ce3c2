import type * as z from 'zod';
import { type ClusterConfig, resolvedFields, withDerivedDefaults } from './model.js';
import { clusterKeys } from './schema.js';
import { storedShape } from './setting.js';

/**
 * Reads a config back from a queue message or a cluster record. A missing key takes its default, because an earlier
 * release may have stored the config before that key existed. The fields that identify the cluster are required.
 */
export const storedConfigSchema: z.ZodType<ClusterConfig> = resolvedFields
  .extend(storedShape(clusterKeys))
  .required({ name: true, region: true })
  .transform(withDerivedDefaults);
