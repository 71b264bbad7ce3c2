import type { ClassEntry } from '../../controllers/classes.js';
import { disagreementsOf, publishesSame } from '../../controllers/classes.js';
import { describeInstall } from '../../controllers/installs.js';
import type { Install } from '../../controllers/profile.js';
import type { Finding } from '../../findings/model.js';
import { kubectlFor } from '../../kube/kubectl.js';
import type { Ingress, Service } from '../../kube/model.js';
import { idOf } from '../../kube/model.js';
import { lazy, present } from '../../util/collections.js';
import { listSome } from '../../util/text.js';
import type { ObservedObject } from '../health/model.js';
import type { WorkTimes } from '../health/work.js';
import { workOnIngress } from '../health/work.js';
import { describeMismatch, describeNoSource } from './findings.js';
import type { IngressSources, Served, Unserved } from './model.js';
import type { SharedReads } from './observe.js';
import type { AddressSource } from './source.js';
import { classSource } from './source.js';

/** The addresses of one class: fixed ones, or those of the Service that its controller publishes. */
export class ClassSources implements IngressSources {
  /** The published Services that exist, by id. */
  readonly services = new Map<string, Service>();
  private readonly entries: ClassEntry[];
  private readonly sources = new Map<ClassEntry, AddressSource>();

  constructor(
    private readonly shared: SharedReads,
    private readonly name: string,
  ) {
    this.entries = shared.map.classes.get(name) ?? [];
  }

  readonly prepare = lazy(async () => {
    for (const entry of this.entries) {
      const { publishService } = entry.config;
      const service = publishService ? await this.shared.kube.service(publishService) : undefined;
      if (service) this.services.set(idOf(service), service);
      this.sources.set(entry, classSource(entry.config, service));
    }
  });

  place(ingress: Ingress): Served | Unserved | undefined {
    const { map, installs } = this.shared;
    const whyNot = ({ config, install }: ClassEntry): string | undefined => {
      const byInstall = install && map.whyNotServing(install, ingress);
      const byParameter = map.whyNotWatching(config, ingress.namespace);
      return byInstall ?? (byParameter && `by the parameter, its controller ${byParameter}`);
    };
    const serving = this.entries.filter((entry) => !whyNot(entry));
    const [entry] = serving;
    if (!entry) {
      const isOurs = (install: Install): boolean => this.entries.some((own) => own.install === install);
      if (map.installs.some((install) => !isOurs(install) && !map.whyNotServing(install, ingress))) return undefined;
      return { whyUnserved: present(this.entries.map(whyNot)).join('; '), source: [...this.sources.values()][0] };
    }
    if (serving.some(({ install }) => install !== entry.install && install && !publishesSame(entry.config, install))) {
      const rivals = listSome(present(serving.map(({ install }) => install && describeInstall(install))));
      return { whyUnserved: `${rivals} all serve it, at different addresses` };
    }
    const controller = map.controllerOf(entry);
    return controller && { controller, source: this.sources.get(entry), fillOnly: entry.fillOnly ?? installs.unknown };
  }

  observe = (_ingress: Ingress, observed: ObservedObject): ObservedObject => observed;

  async confirm(): Promise<void> {}

  async resolve(
    ingress: Ingress,
    { controller, source }: Served,
    times: WorkTimes,
  ): ReturnType<IngressSources['resolve']> {
    const addresses = source?.addresses ?? [];
    const publishes = controller.install?.publishes.type;
    // A controller that has no address to write owes nothing.
    const owesAddress =
      publishes === 'node-ips' || (addresses.length > 0 && publishes !== 'nothing' && publishes !== 'unknown');
    return { addresses, work: owesAddress ? workOnIngress(ingress, controller.profile, times) : undefined };
  }

  async findings(): Promise<Finding[]> {
    const { config, map } = this.shared;
    await this.prepare();
    return this.entries.flatMap((entry) => {
      const { publishService } = entry.config;
      const disagreements = Object.hasOwn(config.status.classes, this.name)
        ? disagreementsOf(this.name, entry, map.ingressClasses)
        : [];
      const hasNoAddress = publishService && this.sources.get(entry)?.addresses.length === 0;
      return present([
        disagreements.length > 0 ? describeMismatch(this.name, disagreements, config) : undefined,
        hasNoAddress
          ? describeNoSource(this.name, publishService, this.services.get(publishService), kubectlFor(config))
          : undefined,
      ]);
    });
  }
}
