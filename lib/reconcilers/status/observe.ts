import type { CloudReader, Cluster } from '../../aws/model.js';
import type { ClusterConfig } from '../../config/model.js';
import type { ControllerScope } from '../../controllers/scope.js';
import { eventFinder } from '../../kube/events.js';
import type { Ingress, IngressEvent, KubeReader } from '../../kube/model.js';
import { idOf } from '../../kube/model.js';
import { indexBy, lazy } from '../../util/collections.js';
import type { Clock } from '../../util/time.js';
import { Albs } from './albs.js';
import { ACCEPTANCES } from './drift.js';
import { scopeOf } from './ingress-scope.js';
import { publicNamesOf } from './source.js';

/** The reads that the scopes of one run share. Each happens once, and only if some scope has drift to judge. */
export interface SharedReads {
  config: ClusterConfig;
  kube: KubeReader;
  clock: Clock;
  albs(): Promise<Albs>;
  /** The Services that publish each name. */
  publishers(): Promise<Map<string, string[]>>;
  warnings(ingress: Ingress): Promise<IngressEvent[]>;
  acceptances(ingress: Ingress): Promise<IngressEvent[]>;
}

export function sharedReads(
  config: ClusterConfig,
  cluster: Cluster,
  cloud: CloudReader,
  kube: KubeReader,
  clock: Clock,
): SharedReads {
  return {
    config,
    kube,
    clock,
    albs: lazy(() => Albs.read(cloud, config.clusterTag, cluster.vpcId)),
    publishers: lazy(async () => {
      const publishers = new Map<string, string[]>();
      for await (const page of kube.services()) {
        for (const service of page) {
          // An ExternalName Service only points at a name. It is no sign that another controller serves it.
          const names =
            service.type === 'ExternalName' && !isConfigured(config, idOf(service)) ? [] : publicNamesOf(service);
          for (const name of names) publishers.set(name, [...(publishers.get(name) ?? []), idOf(service)]);
        }
      }
      return publishers;
    }),
    warnings: eventFinder(kube, [{ type: 'Warning' }]),
    acceptances: eventFinder(
      kube,
      ACCEPTANCES.map((reason) => ({ reason })),
    ),
  };
}

const isConfigured = ({ status }: ClusterConfig, serviceId: string): boolean =>
  Object.values(status.classes).some(({ publishService }) => publishService === serviceId);

/** Lists the Ingresses once, and hands each scope its share of each page without waiting for it. */
export async function distribute(
  { config, kube }: SharedReads,
  deliver: (scope: ControllerScope, page: Ingress[]) => void,
): Promise<void> {
  const classes = await kube.ingressClasses();
  for await (const page of kube.ingresses()) {
    const byScope = indexBy(page, (ingress) => {
      const scope = scopeOf(ingress, config.status, classes);
      return scope === undefined ? [] : [scope];
    });
    for (const [scope, ingresses] of byScope) deliver(scope, ingresses);
  }
}
