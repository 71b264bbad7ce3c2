import { compact, intersection, uniq, xor } from 'es-toolkit';
import { plainDnsName } from '../../aws/dns-names.js';
import type { ClassConfig, StatusConfig } from '../../config/model.js';
import type { Ingress, IngressClass } from '../../kube/model.js';
import { CLASS_ANNOTATION } from '../../kube/model.js';
import type { Install } from '../profiles/profile.js';
import { describeInstall, describePublishing } from './installs.js';

// Which install serves which class, and how that compares with the parameter.

/** One source of addresses for a class. A discovered class has one for each install that serves it. */
export interface ClassEntry {
  config: ClassConfig;
  /** Not set when no workload is recognised. The parameter is then trusted. */
  install?: Install;
  /** The source may not be what the controller publishes, so a status that has an address is never replaced. */
  fillOnly?: true;
  /** It was read from flags, and is a guess until the controller's own writes agree with it. */
  isDiscovered?: true;
}

const servesByField = ({ ingressClasses }: Install, name: string, classes: IngressClass[]): boolean =>
  ingressClasses.some(
    (rule) =>
      (rule.name ?? name) === name &&
      (rule.controller === undefined ||
        classes.some((entry) => entry.name === name && entry.controller === rule.controller)),
  );

/** Whether an install serves the class that an Ingress names, whatever its namespace. */
export function servesClassOf(
  install: Install,
  { className, annotations }: Pick<Ingress, 'className' | 'annotations'>,
  classes: IngressClass[],
): boolean {
  const annotated = annotations[CLASS_ANNOTATION];
  if (!className && !annotated) return install.classless !== undefined;
  return annotated === install.classAnnotation && annotated ? true : servesByField(install, className ?? '', classes);
}

/** The installs that publish a source's address for a class. If some of them are configured with the class's very name, the others are left out. */
export function installsServing(name: string, installs: Install[], classes: IngressClass[]): Install[] {
  const withSource = installs.filter(({ publishes }) => publishes.type !== 'load-balancers');
  const byField = withSource.filter((install) => servesByField(install, name, classes));
  function mostApt(among: Install[]): Install[] {
    const [ofField, all] = [intersection(byField, among), byField.length > 0 ? [] : among];
    const byName = [...ofField, ...all].filter(({ classAnnotation }) => classAnnotation === name);
    return byName.length > 0 ? byName : ofField;
  }
  const running = mostApt(withSource.filter(({ scaledToZero }) => !scaledToZero));
  return running.length > 0 ? running : mostApt(withSource);
}

/** The entry under `classes` that says the same as an install. */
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

/** The install that a configured class is about: one that serves it, or else the one whose Service it names. */
function entryFor(name: string, config: ClassConfig, installs: Install[], classes: IngressClass[]): ClassEntry {
  const serving = installsServing(name, installs, classes);
  const install =
    serving.find((candidate) => publishesSame(config, candidate)) ??
    serving.find(({ lease }) => lease !== undefined && lease === config.lease) ??
    serving[0] ??
    installs.find((candidate) => config.publishService !== undefined && publishesSame(config, candidate));
  return install && !publishesSame(config, install) ? { config, install, fillOnly: true } : { config, install };
}

/** The classes that the workloads show, with the installs that serve each. */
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

/** The classes to look after, by name. An entry in the parameter wins over what is discovered. */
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

/** Where a class's entry in the parameter says something else than its controller's workload. */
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
