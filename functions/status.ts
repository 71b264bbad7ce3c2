import { reconcileStatus } from '../lib/reconcilers/status/reconciler.js';
import { deploymentFromEnvironment } from '../lib/runtime/lambda.js';
import { work } from '../lib/runtime/worker.js';

export const handler = async (event: unknown): Promise<void> =>
  work(deploymentFromEnvironment(), 'status', reconcileStatus, event);
