import type { ConfigurationOptions } from '@kubernetes/client-node';
import { PatchStrategy, setHeaderOptions } from '@kubernetes/client-node';
import type { WriteResult } from './clients.js';
import { hasStatus, isBudgetRefusal, isNamespaceGone, isPolicyDenial, KubeError, webhookIn } from './errors.js';

export const asMergePatch = (options: ConfigurationOptions): ConfigurationOptions =>
  setHeaderOptions('Content-Type', PatchStrategy.MergePatch, options);

export async function resultOf(write: Promise<unknown>): Promise<WriteResult> {
  try {
    await write;
    return { result: 'done' };
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    const { reason } = error;
    const webhook = webhookIn(reason);
    if (
      webhook ||
      isPolicyDenial(reason) ||
      isNamespaceGone(reason) ||
      isBudgetRefusal(reason) ||
      hasStatus(error, 400, 422)
    )
      return { result: 'refused', reason, webhook };
    if (hasStatus(error, 404, 409)) return { result: 'changed' };
    throw error;
  }
}
