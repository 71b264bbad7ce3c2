import { compact, uniq } from 'es-toolkit';
import { closest } from 'fastest-levenshtein';
import type { CloudReader, LoadBalancer } from '../../aws/model.js';
import { ingressClusterIn } from '../../aws/tags.js';
import type { ClusterConfig } from '../../config/model.js';
import { disagreementsOf } from '../../controllers/discovery/classes.js';
import { ControllerMap } from '../../controllers/discovery/controller-map.js';
import { describeInstall } from '../../controllers/discovery/installs.js';
import type { Install } from '../../controllers/profiles/profile.js';
import { unlessStatus } from '../../kube/errors.js';
import type { KubeReader } from '../../kube/model.js';
import { CLASS_ANNOTATION, namesIn } from '../../kube/model.js';
import { listSome, shell } from '../../util/text.js';
import type { Check } from './check.js';

// Compares a cluster's parameter with what is really there, for `doctor`.

const result = (name: string, problems: string[], fix: string): Check =>
  problems.length === 0 ? { name, ok: true } : { name, ok: false, detail: problems.join('; '), fix };

const suggest = (name: string, known: string[]): string =>
  known.length > 0 ? `; did you mean ${closest(name, known)}?` : '';

async function problemsOfClass(
  kube: KubeReader,
  map: ControllerMap,
  name: string,
  usedClasses: string[],
): Promise<string[]> {
  const problems: string[] = [];
  for (const entry of map.classes.get(name) ?? []) {
    const { publishService, lease, namespaces, classless } = entry.config;
    const known = uniq([
      ...map.ingressClasses.map((found) => found.name),
      ...compact(map.installs.map(({ classAnnotation }) => classAnnotation)),
      ...usedClasses,
    ]);
    if (!known.includes(name) && !classless)
      problems.push(`no IngressClass, Ingress or controller has the class ${name}${suggest(name, known)}`);
    if (publishService && !(await kube.service(publishService)))
      problems.push(`Service ${publishService} does not exist`);
    if (lease && !(await kube.lease(lease))) problems.push(`Lease ${lease} does not exist`);
    const existing = namespaces && (await unlessStatus(kube.namespacesMatching(''), 403));
    for (const namespace of namespaces ?? [])
      if (existing && !existing.includes(namespace)) problems.push(`namespace ${namespace} does not exist`);
    problems.push(...disagreementsOf(name, entry, map.ingressClasses));
  }
  return problems;
}

/** Without LBC's workload, the load balancers that the cluster's objects publish show its cluster tag. */
async function problemsOfClusterTag(
  cloud: CloudReader,
  { clusterTag, name }: ClusterConfig,
  { installs, published, vpcId }: { installs: Install[]; published: Set<string>; vpcId: string },
): Promise<string[]> {
  const given = installs.filter((install) => install.clusterTag !== undefined);
  if (given.length > 0)
    return given
      .filter((install) => install.clusterTag !== clusterTag)
      .map((install) => `${describeInstall(install)} uses ${install.clusterTag}, not ${clusterTag}`);
  const inVpc = (await cloud.loadBalancers()).filter((loadBalancer) => loadBalancer.vpcId === vpcId);
  const tags = await cloud.tagsOf(inVpc.map(({ id }) => id));
  const tagsOn = (some: LoadBalancer[]): string[] =>
    uniq(compact(some.map(({ id }) => ingressClusterIn(tags.get(id) ?? {}))));
  const inUse = tagsOn(inVpc.filter(({ dnsName }) => published.has(dnsName)));
  if (inUse.length > 0 && !inUse.includes(clusterTag))
    return [`the load balancers that the cluster publishes have ${listSome(inUse)}, not ${clusterTag}`];
  return clusterTag === name || tagsOn(inVpc).includes(clusterTag)
    ? []
    : [`no controller and no load balancer in ${vpcId} uses ${clusterTag}`];
}

export async function checkParameter(
  cloud: CloudReader,
  kube: KubeReader,
  config: ClusterConfig,
  { installs, vpcId }: { installs: Install[]; vpcId: string },
): Promise<Check[]> {
  const map = new ControllerMap(config.status, installs, await kube.ingressClasses(), new Map());
  const usedClasses = new Set<string>();
  const published = new Set(
    (await kube.loadBalancerServices()).flatMap(({ statusAddresses }) => namesIn(statusAddresses)),
  );
  for await (const page of kube.ingresses()) {
    for (const { className, annotations, statusAddresses } of page.filter(({ isProbe }) => !isProbe)) {
      for (const name of compact([className, annotations[CLASS_ANNOTATION]])) usedClasses.add(name);
      for (const name of namesIn(statusAddresses)) published.add(name);
    }
  }
  const fix = `Correct the parameter. This prints what the workloads show: ${shell`ingress-warden cluster add ${config.id}`}`;
  const checks: Check[] = [];
  for (const name of Object.keys(config.status.classes))
    checks.push(
      result(`Class ${name} matches the cluster`, await problemsOfClass(kube, map, name, [...usedClasses]), fix),
    );
  const tagProblems = await problemsOfClusterTag(cloud, config, { installs, published, vpcId });
  return [...checks, result('clusterTag matches the cluster', tagProblems, fix)];
}
