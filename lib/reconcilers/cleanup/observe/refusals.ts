import { once, uniq } from 'es-toolkit';
import { GATEWAY_REFUSAL } from '../../../controllers/profiles/lbc/objects.js';
import { quoteWarning } from '../../../controllers/warnings.js';
import { hasStatus } from '../../../kube/errors.js';
import type { Candidate, Stack } from '../model.js';
import { terminatingOwnersOf } from '../model.js';
import type { ClusterContext } from './cluster.js';

/**
 * Finds the Warning Events in which LBC refuses to delete a Gateway's stack. Permission denied on Events counts as a
 * refusal, since it could hide one.
 */
export function refusalFinder(
  { apiServer }: ClusterContext,
  candidates: Candidate[],
): (stack: Stack) => Promise<string[]> {
  const readAll = once(async () => (await apiServer?.kube.events({ reason: GATEWAY_REFUSAL })) ?? []);
  return async (stack) => {
    const candidate = candidates.find(({ id }) => id === stack.id);
    const gateways = (candidate ? terminatingOwnersOf(candidate) : []).filter(({ kind }) => kind === 'Gateway');
    if (gateways.length === 0) return [];
    try {
      const events = (await readAll()).filter((event) => gateways.some(({ uid }) => uid === event.uid));
      return uniq(events.map(quoteWarning)).slice(0, 3);
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      return [`the Gateway's Events cannot be read: ${error.message}`];
    }
  };
}
