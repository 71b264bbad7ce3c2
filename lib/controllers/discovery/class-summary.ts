import { compact, countBy, uniq } from 'es-toolkit';
import type { Ingress } from '../../kube/model.js';
import { CLASS_ANNOTATION } from '../../kube/model.js';
import { AUTO_MODE_CONTROLLER, LBC_CONTROLLER } from '../profiles/lbc/objects.js';
import { lbc } from '../profiles/lbc/profile.js';
import type { Install } from '../profiles/profile.js';
import { discoverClasses, installsServing, servesClassOf } from './classes.js';
import type { ControllerMap } from './controller-map.js';
import { describeInstall, describePublishing } from './installs.js';

/** An ingress class, as the deployed warden would see it with `status.discover`. */
export interface ClassSummary {
  class: string;
  /** A description of each controller that serves the class. Empty if no known controller does. */
  controllers: string[];
  ingresses: number;
  /** A description of what the warden does about the addresses of the class's Ingresses. */
  addresses: string;
}

/** The cluster tag that LBC uses, if its installs agree on one. */
export function clusterTagOf(installs: Install[]): string | undefined {
  const [tag, other] = uniq(compact(installs.map(({ clusterTag }) => clusterTag)));
  return other === undefined ? tag : undefined;
}

function describeAddresses(name: string, serving: Install[], map: ControllerMap): string {
  const controller = map.ingressClasses.find((found) => found.name === name)?.controller;
  if (controller === AUTO_MODE_CONTROLLER) return 'EKS Auto Mode serves it, so it needs no entry';
  const entries = compact((map.classes.get(name) ?? []).map(({ install }) => install));
  if (entries.length === 0 && (controller === LBC_CONTROLLER || serving.some(({ profile }) => profile === lbc.id)))
    return `${serving.map(describeInstall).join(', ') || lbc.title} publishes each one's ALB`;
  if (serving.length === 0) return 'no known controller serves it; if one does, add it under status.classes';
  const describe = (install: Install): string =>
    `${describeInstall(install)} ${install.scaledToZero ? 'has no replicas' : describePublishing(install.publishes)}`;
  return entries.length > 0
    ? entries.map(describe).join('; ')
    : `left to its controller: ${serving.map(describe).join('; ')}`;
}

/** Summarises every class that an IngressClass, a controller or an Ingress names. */
export function summarizeClasses(map: ControllerMap, ingresses: Ingress[]): ClassSummary[] {
  const { installs, ingressClasses } = map;
  const classOf = ({ className, annotations }: Ingress): string => className ?? annotations[CLASS_ANNOTATION] ?? '';
  const counts = countBy(ingresses, classOf);
  const names = uniq([
    ...ingressClasses.map(({ name }) => name),
    ...discoverClasses(installs, ingressClasses).keys(),
    ...compact(ingresses.map(classOf)),
  ]);
  return names.sort().map((name) => {
    const ofLbc = installs.filter(
      (install) =>
        install.profile === lbc.id &&
        servesClassOf(install, { className: name, annotations: { [CLASS_ANNOTATION]: name } }, ingressClasses),
    );
    const serving = [...installsServing(name, installs, ingressClasses), ...ofLbc];
    return {
      class: name,
      controllers: serving.map(describeInstall),
      ingresses: counts[name] ?? 0,
      addresses: describeAddresses(name, serving, map),
    };
  });
}
