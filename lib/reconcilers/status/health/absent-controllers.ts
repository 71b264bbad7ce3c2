import { compact } from 'es-toolkit';
import { classConfigFor, publishesSame } from '../../../controllers/discovery/classes.js';
import type { ControllerMap } from '../../../controllers/discovery/controller-map.js';
import type { ControllerScope } from '../../../controllers/discovery/scope.js';
import { scopeOfProfile } from '../../../controllers/discovery/scope.js';
import { hasMissingIngressClass } from '../../../controllers/profiles/lbc/objects.js';
import type { Install } from '../../../controllers/profiles/profile.js';
import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import type { Subject } from '../../../findings/subject.js';
import { objectSubject } from '../../../findings/subject.js';
import type { Ingress } from '../../../kube/model.js';
import { CLASS_ANNOTATION, FIELD_MANAGER, idOf, isIgnored, namesIn } from '../../../kube/model.js';
import { MINUTE } from '../../../util/time.js';
import { classSource, isRight, publicNamesOf } from '../addresses/sources/address-source.js';
import type { ClusterReads } from '../cluster-reads.js';
import { podsBehind } from './pods.js';

// Controllers that were deleted or scaled to zero, while their Ingresses are still there.

/** A stopping controller may still write for this long after it last renewed its Lease. */
const STOPPING_TIME = 2 * MINUTE;

interface Absence {
  install: Install;
  /** Not set for a controller that is only scaled to zero. */
  goneSince?: number;
}

/** Returns the scope that the controller's earlier findings used, so that `no-controller` replaces them. */
function scopeOfAbsent({ install }: Absence, ingresses: Ingress[], map: ControllerMap): ControllerScope {
  const known = map.controllerOfInstall(install)?.key;
  const [name] = compact(ingresses.map(({ className, annotations }) => className ?? annotations[CLASS_ANNOTATION]));
  return known ?? (install.publishes.type === 'load-balancers' || !name ? scopeOfProfile(install.profile) : name);
}

/** True when the statuses or the Services show that a controller unknown to the warden now serves these Ingresses. */
async function hasSuccessor(
  { install, goneSince }: Absence,
  ingresses: Ingress[],
  { kube }: ClusterReads,
): Promise<boolean> {
  const ownId = install.publishes.type === 'service' ? install.publishes.id : undefined;
  const service = ownId === undefined ? undefined : await kube.service(ownId);
  const written = ingresses.filter(
    ({ statusWriter, statusAddresses }) =>
      statusWriter && statusWriter.manager !== FIELD_MANAGER && statusAddresses.length > 0,
  );
  if (service) {
    const source = classSource(classConfigFor(install), service);
    return (
      written.some(({ statusAddresses }) => !isRight(statusAddresses, source)) ||
      (await podsBehind(kube, idOf(service))).length > 0
    );
  }
  const lease = install.lease ? await kube.lease(install.lease) : undefined;
  const stoppedAt = Math.min(...compact([lease?.renewedAt, goneSince]));
  if (written.some(({ statusWriter }) => (statusWriter?.at ?? 0) > stoppedAt + STOPPING_TIME)) return true;
  const published = new Set(written.length > 0 ? (await kube.loadBalancerServices()).flatMap(publicNamesOf) : []);
  return written.some(({ statusAddresses }) => namesIn(statusAddresses).some((name) => published.has(name)));
}

async function unservedIngresses(
  { install, goneSince }: Absence,
  all: Ingress[],
  reads: ClusterReads,
): Promise<Ingress[]> {
  const { map, config } = reads;
  const running = map.installs.filter(({ scaledToZero }) => !scaledToZero);
  const serves = (some: Install, ingress: Ingress): boolean => !map.whyNotServing(some, ingress);
  // Uninstalling a chart removes its IngressClass too.
  const wasServedByInstall = (ingress: Ingress): boolean =>
    serves(install, ingress) ||
    (hasMissingIngressClass(ingress, map.ingressClasses) &&
      ingress.className === install.classAnnotation &&
      !map.whyNotWatching(install, ingress.namespace));
  const entries = new Map(Object.entries(config.status.classes));
  function hasOtherEntry({ className, annotations }: Ingress): boolean {
    const entry = entries.get(className ?? annotations[CLASS_ANNOTATION] ?? '');
    return goneSince !== undefined && entry !== undefined && !publishesSame(entry, install);
  }
  const left = all.filter(
    (ingress) =>
      !ingress.terminatingSince &&
      !isIgnored(ingress) &&
      wasServedByInstall(ingress) &&
      !hasOtherEntry(ingress) &&
      !running.some((other) => serves(other, ingress)),
  );
  if (left.length === 0) return [];

  return (await hasSuccessor({ install, goneSince }, left, reads)) ? [] : left;
}

/**
 * Returns a finding for each absent controller that still has Ingresses. `explained` lists the controller and those
 * Ingresses, which need no further findings.
 */
export async function checkAbsentControllers(
  reads: ClusterReads,
  all: Ingress[],
): Promise<{ findings: Finding[]; explained: Subject[] }> {
  const { installs, map, config } = reads;
  const absences: Absence[] = [
    ...installs.gone.map(({ install, since }) => ({ install, goneSince: since })),
    ...installs.found.filter(({ scaledToZero }) => scaledToZero).map((install) => ({ install })),
  ];
  const found: { findings: Finding[]; explained: Subject[] } = { findings: [], explained: [] };
  for (const absence of absences) {
    const ingresses = await unservedIngresses(absence, all, reads);
    if (ingresses.length === 0) continue;
    const { install, goneSince } = absence;
    const scope = scopeOfAbsent(absence, ingresses, map);
    const finding = findingOf('no-controller', {
      cluster: config,
      scope,
      install,
      wasDeleted: goneSince !== undefined,
      ingresses,
    });
    found.findings.push(finding);
    found.explained = [...found.explained, finding.subject, ...ingresses.map(objectSubject)];
  }
  return found;
}
