import { compact, uniq } from 'es-toolkit';
import { closest } from 'fastest-levenshtein';
import type { CloudReader } from '../../aws/model.js';
import { ingressClusterIn } from '../../aws/tags.js';
import type { ClusterConfig } from '../../config/model.js';
import { disagreementsOf } from '../../controllers/discovery/classes.js';
import { ControllerMap } from '../../controllers/discovery/controller-map.js';
import { describeInstall } from '../../controllers/discovery/installs.js';
import type { Install } from '../../controllers/profiles/profile.js';
import { findingOf } from '../../findings/catalogue/index.js';
import type { KubeReader } from '../../kube/clients.js';
import { unlessForbidden } from '../../kube/errors.js';
import { CLASS_ANNOTATION, namesIn } from '../../kube/model.js';
import type { ElbResource } from '../../reconcilers/run/elb-index.js';
import { listElb, withConfirmedTags } from '../../reconcilers/run/elb-index.js';
import { listSome } from '../../util/text.js';
import type { CheckResult } from './check.js';

// Compares a cluster's parameter with what is really there, for `doctor`.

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
    const existing = namespaces && (await unlessForbidden(kube.namespacesMatching('')));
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
  const { resources: inVpc } = await withConfirmedTags(await listElb(cloud, { vpcId, withTargetGroups: false }), cloud);
  const tagsOn = (some: ElbResource[]): string[] => uniq(compact(some.map(({ tags }) => ingressClusterIn(tags))));
  const inUse = tagsOn(inVpc.filter(({ loadBalancer }) => published.has(loadBalancer?.dnsName ?? '')));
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
): Promise<CheckResult[]> {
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
  const checks: CheckResult[] = [];
  for (const scope of Object.keys(config.status.classes)) {
    const differences = await problemsOfClass(kube, map, scope, [...usedClasses]);
    const finding =
      differences.length > 0 ? findingOf('parameter-mismatch', { cluster: config, scope, differences }) : undefined;
    checks.push({ name: `Class ${scope} matches the cluster`, finding });
  }
  const differences = await problemsOfClusterTag(cloud, config, { installs, published, vpcId });
  const finding = differences.length > 0 ? findingOf('wrong-cluster-tag', { cluster: config, differences }) : undefined;
  return [...checks, { name: 'clusterTag matches the cluster', finding }];
}
