import type { IngressClass, Service, Workload } from '../kube/model.js';
import { idOf } from '../kube/model.js';
import { LBC_CONTROLLER } from './lbc.js';

interface ClassProposal {
  publishService?: string;
  addresses?: string[];
  lease?: string;
}

export interface Discovery {
  classes: Record<string, ClassProposal>;
  /** LBC's --cluster-name. */
  clusterTag?: string;
  notes: string[];
}

interface Software {
  image: RegExp;
  controller: string;
  /** Flags, by what they set. */
  controllerFlag?: string;
  classFlag: string;
  service: string;
  addresses?: string[];
  lease?: { flag: string; fallback: string };
}

const TRAEFIK = 'providers.kubernetesingress';
const SOFTWARE: Software[] = [
  {
    image: /ingress-nginx/,
    controller: 'k8s.io/ingress-nginx',
    controllerFlag: 'controller-class',
    classFlag: 'ingress-class',
    service: 'publish-service',
    addresses: ['publish-status-address'],
    lease: { flag: 'election-id', fallback: 'ingress-controller-leader' },
  },
  {
    image: /nginx-(plus-)?ingress/,
    controller: 'nginx.org/ingress-controller',
    classFlag: 'ingress-class',
    service: 'external-service',
    lease: { flag: 'leader-election-lock-name', fallback: 'nginx-ingress-leader-election' },
  },
  {
    image: /kong\/kubernetes-ingress-controller/,
    controller: 'ingress-controllers.konghq.com/kong',
    classFlag: 'ingress-class',
    service: 'publish-service',
    addresses: ['publish-status-address'],
    lease: { flag: 'election-id', fallback: '5b374a9e.konghq.com' },
  },
  {
    image: /traefik/,
    controller: 'traefik.io/ingress-controller',
    classFlag: `${TRAEFIK}.ingressclass`,
    service: `${TRAEFIK}.ingressendpoint.publishedservice`,
    addresses: [`${TRAEFIK}.ingressendpoint.hostname`, `${TRAEFIK}.ingressendpoint.ip`],
  },
  {
    image: /haproxytech\/kubernetes-ingress/,
    controller: 'haproxy.org/ingress-controller',
    classFlag: 'ingress.class',
    service: 'publish-service',
  },
];

/** Reads `--name=value`, `-name value`, or Kong's CONTROLLER_NAME, and fills in `$(VARIABLE)` as the kubelet does. */
function flagOf({ args, env }: Workload, name: string | undefined): string | undefined {
  if (!name) return undefined;
  const index = args.findLastIndex((arg) => arg.replace(/^--?/, '').split('=')[0]?.toLowerCase() === name);
  const [flag, ...afterEquals] = args[index]?.split('=') ?? [];
  const fromArgs = afterEquals.length > 0 ? afterEquals.join('=') : args[index + 1];
  const value = flag ? fromArgs : env[`CONTROLLER_${name.toUpperCase().replaceAll('-', '_')}`];
  return value?.replace(/\$\((\w+)\)/g, (whole, variable: string) => env[variable] ?? whole) || undefined;
}

function proposalFor(workload: Workload, software: Software, services: Service[]): ClassProposal {
  const { namespace, labels } = workload;
  const named = flagOf(workload, software.service);
  const addresses = (software.addresses ?? []).flatMap((flag) => flagOf(workload, flag)?.split(',') ?? []);
  const selecting = services.filter(({ type, selector, namespace: home }) => {
    const pairs = Object.entries(selector);
    return (
      type === 'LoadBalancer' &&
      home === namespace &&
      pairs.length > 0 &&
      pairs.every(([key, value]) => labels[key] === value)
    );
  });
  const qualified = named && (named.includes('/') ? named : `${namespace}/${named}`);
  const onlySelecting = addresses.length === 0 && selecting.length === 1 ? selecting.map(idOf)[0] : undefined;
  const publishService = qualified ?? onlySelecting;
  const lease = software.lease && `${namespace}/${flagOf(workload, software.lease.flag) ?? software.lease.fallback}`;
  return { publishService, addresses: addresses.length > 0 ? addresses : undefined, lease };
}

function whyUndiscovered(match: object | undefined, rival: object | undefined): string {
  if (rival) return 'several controllers serve it';
  return match ? 'its controller publishes no address' : 'no known controller serves it';
}

/** Proposes class entries. Where the workloads do not say clearly, it says so instead of guessing. */
export function discover(workloads: Workload[], classes: IngressClass[], services: Service[]): Discovery {
  const lbc = workloads.find(({ image }) => image.includes('aws-load-balancer-controller'));
  const found: Discovery = { classes: {}, clusterTag: lbc && flagOf(lbc, 'cluster-name'), notes: [] };
  const controllers = workloads.flatMap((workload) =>
    SOFTWARE.filter(({ image }) => image.test(workload.image))
      .slice(0, 1)
      .map((software) => ({ workload, software })),
  );

  for (const { name, controller } of classes.filter((entry) => entry.controller !== LBC_CONTROLLER)) {
    const serving = controllers.filter(({ workload, software }) => {
      const own = flagOf(workload, software.controllerFlag) ?? software.controller;
      return controller === own || controller === `${own}/${flagOf(workload, software.classFlag)}`;
    });
    const byName = serving.filter(({ workload, software }) => flagOf(workload, software.classFlag) === name);
    const [match, rival] = byName.length > 0 ? byName : serving;
    const proposal = match && !rival ? proposalFor(match.workload, match.software, services) : undefined;
    if (proposal?.publishService || proposal?.addresses) found.classes[name] = proposal;
    else found.notes.push(`class ${name}: ${whyUndiscovered(match, rival)}; add it by hand`);
  }
  return found;
}
