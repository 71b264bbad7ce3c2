import { compact, intersection, uniq, xor } from 'es-toolkit';
import { plainDnsName } from '../../aws/dns-names.js';
import type { StatusConfig } from '../../config/model.js';
import type { ClassConfig } from '../../config/schema.js';
import type { Ingress, IngressClass } from '../../kube/model.js';
import { CLASS_ANNOTATION } from '../../kube/model.js';
import type { Install } from '../profiles/profile.js';
import { describeInstall, describePublishing } from './installs.js';

// Works out which install serves which class, and compares that with the cluster's parameter.

/** A source of addresses for a class. A discovered class has one for each install that serves it. */
export interface ClassEntry {
  config: ClassConfig;
  /** Not set when no workload is recognised. The cluster's parameter is then trusted. */
  install?: Install;
  /** Fill in empty statuses only, and never replace an address: the source may not be what the controller publishes. */
  fillOnly?: true;
  /** The workload publishes something else. The entry is then used only if the controller's own writes agree with it. */
  isDisputed?: true;
  /** Set when the entry was inferred from flags. The entry is a guess until the controller's own writes confirm it. */
  isDiscovered?: true;
}

const servesByField = ({ ingressClasses }: Install, name: string, classes: IngressClass[]): boolean =>
  ingressClasses.some(
    (rule) =>
      (rule.name ?? name) === name &&
      (rule.controller === undefined ||
        classes.some((entry) => entry.name === name && entry.controller === rule.controller)),
  );

/** True when an install serves the class that an Ingress names. Ignores which namespaces the install watches. */
export function servesClassOf(
  install: Install,
  { className, annotations }: Pick<Ingress, 'className' | 'annotations'>,
  classes: IngressClass[],
): boolean {
  const annotated = annotations[CLASS_ANNOTATION];
  if (!className && !annotated) return install.classless !== undefined;
  return annotated === install.classAnnotation && annotated ? true : servesByField(install, className ?? '', classes);
}

/**
 * Returns the installs that serve a class, except installs that create a load balancer per object. If any are
 * configured with the class's exact name, only those are returned. Running installs win over scaled-down ones.
 */
export function installsServing(name: string, installs: Install[], classes: IngressClass[]): Install[] {
  const withSource = installs.filter(({ publishes }) => publishes.type !== 'load-balancers');
  const byField = withSource.filter((install) => servesByField(install, name, classes));
  function bestMatches(among: Install[]): Install[] {
    const [ofField, all] = [intersection(byField, among), byField.length > 0 ? [] : among];
    const byName = [...ofField, ...all].filter(({ classAnnotation }) => classAnnotation === name);
    return byName.length > 0 ? byName : ofField;
  }
  const running = bestMatches(withSource.filter(({ scaledToZero }) => !scaledToZero));
  return running.length > 0 ? running : bestMatches(withSource);
}

/** Returns the `status.classes` entry that is equivalent to an install's settings. */
export const classConfigFor = ({
  publishes,
  lease,
  namespaces,
  namespaceSelector,
  classless,
}: Install): ClassConfig => ({
  publishService: publishes.type === 'service' ? publishes.id : undefined,
  addresses: publishes.type === 'addresses' ? publishes.addresses.map(plainDnsName) : undefined,
  lease,
  namespaces,
  namespaceSelector: namespaces ? undefined : namespaceSelector,
  classless: classless === 'by-flag',
});

export function publishesSame(config: ClassConfig, install: Install): boolean {
  const { publishService, addresses } = classConfigFor(install);
  if (publishService) return publishService === config.publishService;
  return addresses !== undefined && xor(addresses, config.addresses ?? []).length === 0;
}

/**
 * Pairs a configured class with its install: an install that serves the class, or else the install that publishes the
 * configured Service.
 */
function entryFor(name: string, config: ClassConfig, installs: Install[], classes: IngressClass[]): ClassEntry {
  const serving = installsServing(name, installs, classes);
  const install =
    serving.find((candidate) => publishesSame(config, candidate)) ??
    serving.find(({ lease }) => lease !== undefined && lease === config.lease) ??
    serving[0] ??
    installs.find((candidate) => config.publishService !== undefined && publishesSame(config, candidate));
  if (!install || publishesSame(config, install)) return { config, install };
  return { config, install, fillOnly: true, isDisputed: install.publishes.type !== 'unknown' || undefined };
}

/** Returns the classes that can be discovered from the workloads, with the installs that serve each. */
export function discoverClasses(installs: Install[], classes: IngressClass[]): Map<string, Install[]> {
  const withoutIngressClass = installs.filter(
    (install) => !classes.some(({ name }) => servesByField(install, name, classes)),
  );
  const names = uniq([
    ...classes.map(({ name }) => name),
    ...compact(withoutIngressClass.map(({ classAnnotation }) => classAnnotation)),
  ]);
  return new Map(
    names
      .map((name) => [name, installsServing(name, installs, classes)] as const)
      .filter(([, serving]) => serving.length > 0),
  );
}

/** Returns the classes that the warden manages, by name. An entry in the parameter wins over a discovered one. */
export function classEntriesOf(
  status: StatusConfig,
  installs: Install[],
  classes: IngressClass[],
): Map<string, ClassEntry[]> {
  const entries = new Map(
    Object.entries(status.classes).map(([name, config]) => [name, [entryFor(name, config, installs, classes)]]),
  );
  for (const [name, serving] of status.discover ? discoverClasses(installs, classes) : []) {
    const publishing = serving.filter(({ publishes }) => ['service', 'addresses', 'node-ips'].includes(publishes.type));
    if (entries.has(name) || publishing.length === 0) continue;
    entries.set(
      name,
      publishing.map((install) => ({
        config: classConfigFor(install),
        install,
        isDiscovered: true,
        fillOnly: install.publishes.type === 'node-ips' || undefined,
      })),
    );
  }
  return entries;
}

/** Describes each way in which a class's entry in the parameter disagrees with its controller's workload. */
export function disagreementsOf(name: string, { config, install }: ClassEntry, classes: IngressClass[]): string[] {
  if (!install) return [];
  const controller = describeInstall(install);
  if (installsServing(name, [install], classes).length === 0)
    return [`its publishService is that of ${controller}, which does not serve class ${name}`];
  const found: string[] = [];
  if (!publishesSame(config, install) && install.publishes.type !== 'unknown')
    found.push(`${controller} ${describePublishing(install.publishes)}`);
  if (config.lease && install.lease && config.lease !== install.lease)
    found.push(`${controller} elects its leader with Lease ${install.lease}, not ${config.lease}`);
  return found;
}
