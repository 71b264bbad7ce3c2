import type { Cloud, EndpointService, Listener, Tags, Target, Traffic } from '../../../aws/model.js';
import { lazy } from '../../../util/collections.js';
import { OutOfTimeError } from '../../../util/deadline.js';
import { messageOf } from '../../../util/text.js';
import type { Clock } from '../../../util/time.js';
import { DAY } from '../../../util/time.js';
import type { Case, Part, Stack } from '../model.js';
import { loadBalancersOf, resourceIdsOf, targetGroupsOf } from '../model.js';
import type { Inventory } from './inventory.js';

/** What the guards need to know about a stack, beyond its place in the inventory. All by resource id. */
export interface Inspection {
  /** With tags as they are now. */
  parts: Part[];
  attributes: Map<string, Record<string, string>>;
  listeners: Map<string, Listener[]>;
  targets: Map<string, Target[]>;
  traffic: Map<string, Traffic | { unreadable: string }>;
  endpointServices: EndpointService[];
  /** Target groups of others that have one of the stack's ALBs as a target. */
  fronting: string[];
}

export const isProtected = (attributes: Record<string, string>): boolean =>
  attributes['deletion_protection.enabled'] === 'true';

/** By id. A part that no longer exists is left out. */
export async function currentTags(cloud: Cloud, vpcId: string, parts: Part[]): Promise<Map<string, Tags>> {
  const tags = await cloud.tagsOf(parts.filter(({ securityGroup }) => !securityGroup).map(({ id }) => id));
  if (parts.some(({ securityGroup }) => securityGroup))
    for (const group of await cloud.securityGroups(vpcId)) tags.set(group.id, group.tags);
  return tags;
}

export class Inspector {
  private readonly endpointServices = lazy(() => this.cloud.endpointServices());
  private readonly albTargets = lazy(async () => {
    const found = new Map<string, Target[]>();
    for (const { targetGroup } of this.inventory.parts) {
      if (targetGroup?.targetType === 'alb') found.set(targetGroup.id, await this.cloud.targets(targetGroup.id));
    }
    return found;
  });

  constructor(
    private readonly cloud: Cloud,
    private readonly inventory: Inventory,
    private readonly vpcId: string,
    private readonly clock: Clock,
  ) {}

  async inspect({ stack, situation }: Case): Promise<Inspection> {
    const { cloud } = this;
    const inspection: Inspection = {
      parts: stack.parts,
      attributes: new Map(),
      listeners: new Map(),
      targets: new Map(),
      traffic: new Map(),
      endpointServices: [],
      fronting: [],
    };
    const loadBalancers = loadBalancersOf(stack);
    for (const loadBalancer of loadBalancers)
      inspection.listeners.set(loadBalancer.id, await cloud.listeners(loadBalancer));
    // Nothing of a live group is deleted, so only its rules matter.
    if (situation === 'leaving') return inspection;

    for (const loadBalancer of loadBalancers) {
      inspection.attributes.set(loadBalancer.id, await cloud.attributes(loadBalancer));
      inspection.traffic.set(
        loadBalancer.id,
        await cloud.traffic(loadBalancer, this.clock.now() - DAY, this.clock.now()).catch(unreadable),
      );
    }
    for (const { id } of [...targetGroupsOf(stack), ...loadBalancers.filter(({ type }) => type === 'classic')])
      inspection.targets.set(id, await cloud.targets(id));
    if (loadBalancers.some(({ type }) => type === 'network' || type === 'gateway'))
      inspection.endpointServices = await this.endpointServices();
    if (loadBalancers.some(({ type }) => type === 'application')) {
      const own = resourceIdsOf(stack);
      inspection.fronting = [...(await this.albTargets())]
        .filter(([id, targets]) => !own.includes(id) && targets.some((target) => own.includes(target.id)))
        .map(([id]) => id);
    }
    inspection.parts = await this.withCurrentTags(stack);
    return inspection;
  }

  /** The inventory may be minutes old, and a keep tag added since then has to count. */
  private async withCurrentTags({ parts }: Stack): Promise<Part[]> {
    const tags = await currentTags(this.cloud, this.vpcId, parts);
    return parts.map((part) => ({ ...part, tags: tags.get(part.id) ?? part.tags }));
  }
}

function unreadable(error: unknown): { unreadable: string } {
  if (error instanceof OutOfTimeError) throw error;
  return { unreadable: messageOf(error) };
}

/** Enough to rebuild the stack by hand. */
export const snapshotOf = ({ parts, attributes, listeners, targets }: Inspection): unknown[] =>
  parts.map(({ id, tags, loadBalancer, targetGroup, securityGroup }) => ({
    id,
    tags,
    description: loadBalancer?.raw ?? targetGroup?.raw ?? securityGroup,
    attributes: attributes.get(id),
    listeners: listeners.get(id)?.map(({ raw }) => raw),
    targets: targets.get(id),
  }));
