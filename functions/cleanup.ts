import { reconcileCleanup } from '../lib/reconcilers/cleanup/reconciler.js';
import { deploymentFromEnvironment } from '../lib/runtime/lambda.js';
import { handleQueueEvent } from '../lib/runtime/worker.js';

export const handler = async (event: unknown): Promise<void> =>
  handleQueueEvent(deploymentFromEnvironment(), 'cleanup', reconcileCleanup, event);
