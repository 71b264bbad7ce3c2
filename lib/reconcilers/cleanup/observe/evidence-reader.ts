import { memoize, once } from 'es-toolkit';
import { isDenied, toFailedRead } from '../../../aws/errors.js';
import type { LoadBalancer, Tags, Traffic } from '../../../aws/model.js';
import { tryRead } from '../../../kube/failed-calls.js';
import type { KubeEvent } from '../../../kube/model.js';
import type { Read } from '../../../util/read.js';
import type { Clock } from '../../../util/time.js';
import { DAY } from '../../../util/time.js';
import type { Resource, Stack } from '../model.js';
import { loadBalancersOf, resourceIdsOf, targetGroupsOf } from '../model.js';
import type { Snapshot } from '../ownership/snapshot.js';
import type { DetailName, GuardEvidence, StackDetails } from '../plan/evidence.js';
import { autoScalingFinder } from './auto-scaling.js';
import { readBackup } from './backup.js';
import type { CleanupContext } from './context.js';
import type { Freshness } from './dns-pointers.js';
import { dnsPointerFinder } from './dns-pointers.js';
import { refusalFinder } from './refusals.js';

type DetailReads = { [Name in DetailName]: (stack: Stack, freshness: Freshness) => Promise<StackDetails[Name]> };

/** Reads evidence on demand for the planner. Data that several stacks, guards or findings need is read once per run. */
export interface EvidenceReader {
  read(stack: Stack, needs: DetailName[], freshness?: Freshness): Promise<GuardEvidence>;
  /** The ids of the resources that have not been deleted since the inventory. */
  stillExisting(resources: Resource[]): Promise<string[]>;
  /** Returns the Warning Events on all Ingresses, or an empty list if they cannot be read. */
  ingressWarnings(): Promise<KubeEvent[]>;
}

async function readEach<Item extends { id: string }, T>(
  items: Item[],
  read: (item: Item) => Promise<T>,
): Promise<Record<string, T>> {
  const results: Record<string, T> = {};
  for (const item of items) results[item.id] = await read(item);
  return results;
}

/** Returns the current tags by resource id. A resource that no longer exists is omitted. */
async function readCurrentTags({ cloud, facts }: CleanupContext, resources: Resource[]): Promise<Map<string, Tags>> {
  const tags = await cloud.tagsOf(resources.filter(({ securityGroup }) => !securityGroup).map(({ id }) => id));
  if (resources.some(({ securityGroup }) => securityGroup))
    for (const group of await cloud.securityGroups(facts.vpcId)) tags.set(group.id, group.tags);
  return tags;
}

/** Returns a reader for each detail, in reading order. Tags come last, so that they are as fresh as possible. */
function detailReads(context: CleanupContext, snapshot: Snapshot, clock: Clock): DetailReads {
  const { inventory, objects } = snapshot;
  const { cloud } = context;
  const byId = ({ id }: { id: string }): string => id;
  const listeners = memoize((loadBalancer: LoadBalancer) => cloud.listeners(loadBalancer), { getCacheKey: byId });
  const attributes = memoize((loadBalancer: LoadBalancer) => cloud.attributes(loadBalancer), { getCacheKey: byId });
  const targets = memoize(({ id }) => cloud.targets(id), { getCacheKey: byId });
  const endpointServices = once(() => cloud.endpointServices());
  const ofType = (stack: Stack, ...types: LoadBalancer['type'][]): LoadBalancer[] =>
    loadBalancersOf(stack).filter(({ type }) => types.includes(type));

  return {
    listeners: (stack) => readEach(loadBalancersOf(stack), listeners),
    attributes: (stack) => readEach(loadBalancersOf(stack), attributes),
    traffic: (stack) =>
      readEach(loadBalancersOf(stack), (loadBalancer) =>
        cloud.traffic(loadBalancer, clock.now() - DAY, clock.now()).then(
          (value): Read<Traffic> => ({ value }),
          (error: unknown) => ({ unread: toFailedRead('traffic', error) }),
        ),
      ),
    targets: (stack) => readEach([...targetGroupsOf(stack), ...ofType(stack, 'classic')], targets),
    async endpointServices(stack) {
      const own = ofType(stack, 'network', 'gateway').map(byId);
      const all = own.length > 0 ? await endpointServices() : [];
      return all.filter(({ loadBalancers }) => loadBalancers.some((id) => own.includes(id))).map(byId);
    },
    async foreignAlbTargetGroups(stack) {
      if (ofType(stack, 'application').length === 0) return [];
      const own = resourceIdsOf(stack);
      const foreign = targetGroupsOf(inventory).filter(
        ({ id, targetType }) => targetType === 'alb' && !own.includes(id),
      );
      return Object.entries(await readEach(foreign, targets))
        .filter(([, registered]) => registered.some(({ id }) => own.includes(id)))
        .map(([id]) => id);
    },
    autoScaling: autoScalingFinder(cloud),
    refusals: refusalFinder(context, snapshot.candidates),
    dnsPointers: dnsPointerFinder(context, objects.owners, clock),
    neighbours: (stack) => context.neighbours.ask(stack),
    backup: (stack) => readBackup(stack, context, snapshot, { listeners, attributes, targets }),
    async tags({ resources }) {
      const current = await readCurrentTags(context, resources);
      return Object.fromEntries([...current].filter(([id]) => resources.some((resource) => resource.id === id)));
    },
  };
}

export function evidenceReader(context: CleanupContext, snapshot: Snapshot, clock: Clock): EvidenceReader {
  const reads = detailReads(context, snapshot, clock);
  return {
    async read(stack, needs, freshness = { fresh: false }) {
      const evidence: GuardEvidence = { details: {}, unread: {} };
      for (const name of (Object.keys(reads) as DetailName[]).filter((known) => needs.includes(known))) {
        try {
          Object.assign(evidence.details, { [name]: await reads[name](stack, freshness) });
        } catch (error) {
          if (!isDenied(error)) throw error;
          evidence.unread[name] = toFailedRead(name, error);
        }
      }
      return evidence;
    },
    stillExisting: async (resources) => [...(await readCurrentTags(context, resources)).keys()],
    ingressWarnings: once(async () => {
      // These Warnings are only quoted in a finding, so they decide nothing.
      const read =
        context.apiServer && (await tryRead(context.apiServer.kube.events({ type: 'Warning', kind: 'Ingress' })));
      return read?.value ?? [];
    }),
  };
}
