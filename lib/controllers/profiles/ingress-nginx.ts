import { MINUTE } from '../../util/time.js';
import { programOf } from './flags.js';
import type { FoundContainer, Profile, Publishing } from './profile.js';
import { NO_EVENTS, ownNamespaceOf, publishingService } from './profile.js';

const CONTROLLER = 'k8s.io/ingress-nginx';

/**
 * Matches on the program and flags as well as the image, because rebuilds of ingress-nginx use other image names.
 * haproxy-ingress has the same two flags, but its controller class has no slash.
 */
const isIngressNginx = ({ flags, container }: FoundContainer): boolean =>
  programOf(container) === 'nginx-ingress-controller' ||
  (flags.has('election-id') && flags.get('controller-class')?.includes('/') === true) ||
  (/ingress-nginx[/-]controller/.test(container.image) && !flags.has('nginx-configmaps'));

function publishingOf({ flags, workload }: FoundContainer): Publishing {
  if (flags.isOn('update-status') === false) return { type: 'nothing', why: 'it runs with --update-status=false' };
  // ingress-nginx starts its status loop only when it wins a leader election.
  if (flags.isOn('disable-leader-election')) return { type: 'nothing', why: 'it runs with --disable-leader-election' };
  const [addresses, service] = [flags.list('publish-status-address'), flags.get('publish-service')];
  if (addresses) return { type: 'addresses', addresses };
  return service ? publishingService(service, workload) : { type: 'node-ips' };
}

export const ingressNginx: Profile = {
  id: 'ingress-nginx',
  title: 'ingress-nginx',
  recognise(found) {
    if (!isIngressNginx(found)) return [];
    const { flags } = found;
    const name = flags.get('ingress-class') ?? 'nginx';
    const lease = `${ownNamespaceOf(found)}/${flags.get('election-id') ?? 'ingress-controller-leader'}`;
    return [
      {
        publishes: publishingOf(found),
        lease: flags.isOn('disable-leader-election') ? undefined : lease,
        ingressClasses: [
          { controller: flags.get('controller-class') ?? CONTROLLER },
          ...(flags.isOn('ingress-class-by-name') ? [{ name }] : []),
        ],
        classAnnotation: name,
        classless: flags.isOn('watch-ingress-without-class') ? 'by-flag' : undefined,
        namespaces: flags.list('watch-namespace'),
        namespaceSelector: flags.get('watch-namespace-selector'),
        whyNoProbe:
          Number(flags.get('status-update-interval') ?? 60) > 120
            ? 'its --status-update-interval is over two minutes'
            : undefined,
        carriesTraffic: true,
      },
    ];
  },
  probes: { kind: 'Ingress', light: { isReused: true, answer: 'address' } },
  rewritesStatus: true,
  // The leader checks every Ingress's status once a minute.
  writesStatusWithin: MINUTE,
  // Every replica sends its Sync Events, so they say nothing about the leader.
  events: { ...NO_EVENTS, reloadFailed: 'RELOAD' },
  ownLeaseAdvice: 'its own --election-id',
};
