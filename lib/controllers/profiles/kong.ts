import type { Container, Workload } from '../../kube/workload-model.js';
import { SECOND } from '../../util/time.js';
import type { Flags } from './flags.js';
import type { Profile, Publishing } from './profile.js';
import { publishingService, unknownBecause } from './profile.js';

const APPLY_FAILED = 'KongConfigurationApplyFailed';

const PUBLISHING_FLAGS = [
  'update-status',
  'publish-status-address',
  'publish-service',
  'ingress-class',
  'watch-namespace',
];

function publishingOf(flags: Flags, workload: Workload): Publishing {
  if (PUBLISHING_FLAGS.some((flag) => flags.mayBeSetByEnvFrom(flag)))
    return unknownBecause('its envFrom may set its publish address, class or namespaces');
  if (flags.isOn('enable-controller-ingress-networkingv1') === false)
    return { type: 'nothing', why: 'its Ingress controller is off' };
  if (flags.isOn('update-status') === false) return { type: 'nothing', why: 'it runs with --update-status=false' };
  const [addresses, service] = [flags.list('publish-status-address'), flags.get('publish-service')];
  if (addresses) return { type: 'addresses', addresses };
  return service ? publishingService(service, workload) : { type: 'nothing', why: 'it has no --publish-service' };
}

/** With a DB-less proxy in the same pod, each pod configures its own proxy, so Kong elects no leader. */
function electsLeader(flags: Flags, proxy: Container | undefined): boolean {
  if (flags.has('force-leader-election')) return flags.get('force-leader-election') !== 'disabled';
  if (flags.get('kong-admin-svc') || flags.isOn('konnect-sync-enabled')) return true;
  return proxy?.env.KONG_DATABASE !== 'off';
}

/** The Kong Ingress Controller, with its proxy in the same pod or in a separate workload. */
export const kong: Profile = {
  id: 'kong',
  title: 'Kong Ingress Controller',
  recognise({ flags: argsOnly, container, workload }) {
    const flags = argsOnly.withVariables((flag) => `CONTROLLER_${flag.toUpperCase().replaceAll('-', '_')}`);
    // Other programs also take the admin API's URL, though not from a variable of this name.
    const hasKongFlags =
      flags.has('kong-admin-svc') ||
      'CONTROLLER_KONG_ADMIN_URL' in container.env ||
      (flags.has('kong-admin-url') && [...PUBLISHING_FLAGS, 'election-id'].some((flag) => flags.has(flag)));
    if (!hasKongFlags && !container.image.includes('kong/kubernetes-ingress-controller')) return [];
    const proxy = workload.containers.find(({ env }) => 'KONG_DATABASE' in env || 'KONG_PROXY_LISTEN' in env);
    const name = flags.get('ingress-class') ?? 'kong';
    const lease = `${flags.get('election-namespace') ?? workload.namespace}/${flags.get('election-id') ?? '5b374a9e.konghq.com'}`;
    return [
      {
        publishes: publishingOf(flags, workload),
        lease: electsLeader(flags, proxy) && !flags.mayBeSetByEnvFrom('election-id') ? lease : undefined,
        ingressClasses: [{ name }],
        classAnnotation: name,
        // Kong serves Ingresses without a class only if its IngressClass is the default one.
        classless: 'by-default',
        namespaces: flags.list('watch-namespace'),
        carriesTraffic: proxy !== undefined,
        keepsConfigInMemory: proxy?.env.KONG_DATABASE === 'off',
      },
    ];
  },
  ingressClassController: 'ingress-controllers.konghq.com/kong',
  publishesOnlyRouted: true,
  probes: {
    kind: 'Ingress',
    light: { isReused: true, route: 'fixed', answer: 'address' },
    deep: { isReused: true, route: 'changing', answer: 'address' },
  },
  rewritesStatus: true,
  writesStatusWithin: 30 * SECOND,
  events: {
    failed: ['KongConfigurationTranslationFailed', APPLY_FAILED],
    // Kong emits this Event on its own pod at every config push, so it does not show that the status writer works.
    applied: ['KongConfigurationSucceeded'],
    fromLeader: [],
    blocksAll: APPLY_FAILED,
  },
  ownLeaseAdvice: 'its own --election-id',
};
