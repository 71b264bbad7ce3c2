import { once, uniq } from 'es-toolkit';
import { GATEWAY_REFUSAL } from '../../../controllers/profiles/lbc/objects.js';
import { quoteWarning } from '../../../controllers/warnings.js';
import { tryRead } from '../../../kube/failed-calls.js';
import type { KubeEvent } from '../../../kube/model.js';
import type { Read } from '../../../util/read.js';
import type { Candidate, Stack } from '../model.js';
import { terminatingOwnersOf } from '../model.js';
import type { ClusterContext } from './cluster.js';

/** Finds the Warnings with which LBC refuses to delete a stack. */
export function refusalFinder(
  { apiServer }: ClusterContext,
  candidates: Candidate[],
): (stack: Stack) => Promise<Read<string[]>> {
  const readAll = once(async () =>
    apiServer ? tryRead(apiServer.kube.events({ reason: GATEWAY_REFUSAL })) : { value: [] },
  );
  return async (stack) => {
    const candidate = candidates.find(({ id }) => id === stack.id);
    const gateways = (candidate ? terminatingOwnersOf(candidate) : []).filter(({ kind }) => kind === 'Gateway');
    if (gateways.length === 0) return { value: [] };
    const read: Read<KubeEvent[]> = await readAll();
    if (read.unread) return read;
    const events = read.value.filter((event) => gateways.some(({ uid }) => uid === event.uid));
    return { value: uniq(events.map(quoteWarning)).slice(0, 3) };
  };
}
