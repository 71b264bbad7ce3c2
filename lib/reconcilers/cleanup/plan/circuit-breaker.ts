import { unique } from '../../../util/collections.js';
import type { Case } from '../model.js';
import { loadBalancersOf } from '../model.js';
import type { Site } from '../observe/cluster.js';
import { currentTags, isProtected } from '../observe/stack-details.js';
import type { CleanupMemory } from '../state.js';
import { isKeptByTag } from './guards/index.js';

/** Many orphans at once suggest that we misread the cluster. Notes them as held; no case may be judged before this ends. */
export async function checkBreaker(site: Site, cases: Case[], memory: CleanupMemory): Promise<void> {
  const { cloud, config } = site;
  const { maxOrphans } = config.cleanup;
  const orphans = cases.filter(({ id, situation, stack }) => {
    const finishing = id in memory.deletions && loadBalancersOf(stack).length === 0;
    return situation === 'absent' && !finishing && !isKeptByTag(stack.parts);
  });
  if (orphans.length <= maxOrphans) return;
  for (const { id, stack } of orphans.filter((orphan) => !memory.unprotected.includes(orphan.id))) {
    let guarded = false;
    for (const loadBalancer of loadBalancersOf(stack)) guarded ||= isProtected(await cloud.attributes(loadBalancer));
    if (!guarded) memory.unprotected.push(id);
  }
  const counted = orphans.filter(({ id }) => memory.unprotected.includes(id));
  if (counted.length <= maxOrphans || counted.every(({ id }) => memory.breakerHeld.includes(id))) return;

  // A stack that its controller deleted between our two reads looks ownerless too, and a trip is for good.
  const existing = await currentTags(
    cloud,
    site.vpcId,
    counted.flatMap(({ stack }) => stack.parts),
  );
  const real = counted.filter(({ stack }) => stack.parts.some(({ id }) => existing.has(id)));
  if (real.length > maxOrphans) memory.breakerHeld = unique([...memory.breakerHeld, ...real.map(({ id }) => id)]);
}
