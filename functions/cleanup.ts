import { reconcileCleanup } from '../lib/reconcilers/cleanup/reconciler.js';
import { deploymentFromEnvironment } from '../lib/runtime/lambda.js';
import { work } from '../lib/runtime/worker.js';

export const handler = async (event: unknown): Promise<void> =>
  work(deploymentFromEnvironment(), 'cleanup', reconcileCleanup, event);
