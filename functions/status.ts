import { reconcileStatus } from '../lib/reconcilers/status/reconciler.js';
import { deploymentFromEnvironment } from '../lib/runtime/lambda.js';
import { handleQueueEvent } from '../lib/runtime/worker.js';

export const handler = async (event: unknown): Promise<void> =>
  handleQueueEvent(deploymentFromEnvironment(), 'status', reconcileStatus, event);
