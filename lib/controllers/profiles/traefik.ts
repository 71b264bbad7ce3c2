import { compact } from 'es-toolkit';
import type { Container, Workload } from '../../kube/workload-model.js';
import { SECOND } from '../../util/time.js';
import type { Flags } from './flags.js';
import type { FoundContainer, Profile, Publishing, Settings } from './profile.js';
import { NO_EVENTS, publishingService, unknownBecause } from './profile.js';

const INGRESS = 'providers.kubernetesingress';
const NGINX = 'providers.kubernetesingressnginx';

function publishingOf(flags: Flags, workload: Workload): Publishing {
  if (flags.get(`${INGRESS}.labelselector`)) return { type: 'unknown', why: 'it picks its Ingresses by their labels' };
  if (flags.isOn(`${INGRESS}.reportnodeinternalips`)) return { type: 'node-ips' };
  const service = flags.get(`${INGRESS}.ingressendpoint.publishedservice`);
  if (service) return publishingService(service, workload);
  const addresses = compact(['hostname', 'ip'].map((key) => flags.get(`${INGRESS}.ingressendpoint.${key}`)));
  return addresses.length > 0
    ? { type: 'addresses', addresses }
    : { type: 'nothing', why: 'it has no ingressendpoint' };
}

function ingressProvider(flags: Flags, workload: Workload): Settings {
  const name = flags.get(`${INGRESS}.ingressclass`);
  const readsClasses = !['disableingressclasslookup', 'disableclusterscoperesources'].some((flag) =>
    flags.isOn(`${INGRESS}.${flag}`),
  );
  return {
    publishes: publishingOf(flags, workload),
    ingressClasses: readsClasses ? [{ name, controller: 'traefik.io/ingress-controller' }] : [],
    classAnnotation: name ?? 'traefik',
    classless: name ? undefined : 'by-default',
    namespaces: flags.list(`${INGRESS}.namespaces`),
    carriesTraffic: true,
  };
}

/**
 * Traefik's ingress-nginx provider. This provider serves ingress-nginx's class, so an IngressClass's controller name
 * alone does not identify the software.
 */
function nginxProvider(flags: Flags, workload: Workload): Settings {
  const [service, addresses] = [flags.get(`${NGINX}.publishservice`), flags.list(`${NGINX}.publishstatusaddress`)];
  const name = flags.get(`${NGINX}.ingressclass`) ?? 'nginx';
  const fixed: Publishing = addresses
    ? { type: 'addresses', addresses }
    : { type: 'nothing', why: 'it has no publishservice' };
  return {
    publishes: service && !addresses ? publishingService(service, workload) : fixed,
    ingressClasses: [
      { controller: flags.get(`${NGINX}.controllerclass`) ?? 'k8s.io/ingress-nginx' },
      ...(flags.isOn(`${NGINX}.ingressclassbyname`) ? [{ name }] : []),
    ],
    classAnnotation: name,
    classless: flags.isOn(`${NGINX}.watchingresswithoutclass`) ? 'by-flag' : undefined,
    namespaces: flags.list(`${NGINX}.watchnamespace`),
    namespaceSelector: flags.get(`${NGINX}.watchnamespaceselector`),
    carriesTraffic: true,
  };
}

const variableOf = (flag: string): string => `TRAEFIK_${flag.toUpperCase().replaceAll('.', '_')}`;

/** Setting any option of a provider enables that provider. */
function usesProvider({ args, env }: Container, flags: Flags, provider: string): boolean {
  const hasOption =
    args.some((arg) => arg.toLowerCase().startsWith(`--${provider}.`)) ||
    Object.keys(env).some((name) => name.startsWith(`${variableOf(provider)}_`));
  return flags.isOn(provider) ?? hasOption;
}

/** The paths where Traefik looks for a config file by default. */
const DEFAULT_FILE = /^(\/etc\/traefik\/?|(\/etc\/traefik|\/\.config)?\/traefik\.(toml|ya?ml))$/;

/**
 * Returns why Traefik's settings cannot be known. Traefik takes all its settings from the first source that it has: a
 * config file, then flags, then environment variables.
 */
function whyUnknown({ flags, container }: FoundContainer, source: 'flags' | 'variables'): string | undefined {
  if (flags.has('configfile') || container.mountPaths.some((path) => DEFAULT_FILE.test(path)))
    return 'it may have a config file, and then ignores its flags';
  const mayBeSetByEnvFrom = source === 'variables' && container.envFromPrefixes.length > 0;
  return mayBeSetByEnvFrom ? 'its envFrom may set its publish address, class or namespaces' : undefined;
}

/** Traefik elects no leader. An install that is configured only through a config file is not recognised. */
export const traefik: Profile = {
  id: 'traefik',
  title: 'Traefik',
  recognise(found) {
    const source = found.container.args.some((arg) => arg.startsWith('--')) ? 'flags' : 'variables';
    const flags = source === 'flags' ? found.flags : found.flags.withVariables(variableOf);
    const given = source === 'flags' ? { ...found.container, env: {} } : found.container;
    const why = whyUnknown(found, source);
    return [
      ...(usesProvider(given, flags, INGRESS) ? [ingressProvider(flags, found.workload)] : []),
      ...(usesProvider(given, flags, NGINX) ? [nginxProvider(flags, found.workload)] : []),
    ].map((settings) => (why ? { ...settings, publishes: unknownBecause(why) } : settings));
  },
  rewritesStatus: true,
  writesStatusWithin: 30 * SECOND,
  events: NO_EVENTS,
};
