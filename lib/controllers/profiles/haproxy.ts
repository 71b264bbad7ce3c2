import { MINUTE } from '../../util/time.js';
import type { FoundContainer, Profile, Publishing } from './profile.js';
import { NO_EVENTS, publishingService } from './profile.js';

const CONTROLLER = 'haproxy.org/ingress-controller';

function publishingOf({ flags, workload }: FoundContainer): Publishing {
  if (flags.isOn('disable-ingress-status-update'))
    return { type: 'nothing', why: 'it runs with --disable-ingress-status-update' };
  const service = flags.get('publish-service');
  return service ? publishingService(service, workload) : { type: 'nothing', why: 'it has no --publish-service' };
}

/** HAProxy Technologies' ingress controller, which elects no leader. */
export const haproxy: Profile = {
  id: 'haproxy',
  title: 'HAProxy Ingress Controller',
  recognise(found) {
    const { flags, container } = found;
    // No other controller spells the class flag with a dot.
    if (!flags.has('ingress.class') && !container.image.includes('haproxytech/kubernetes-ingress')) return [];
    const name = flags.get('ingress.class');
    const [namespaces, ignoredNamespaces] = [flags.list('namespace-whitelist'), flags.list('namespace-blacklist')];
    return [
      {
        publishes: publishingOf(found),
        ingressClasses: [{ controller: name ? `${CONTROLLER}/${name}` : CONTROLLER }],
        classAnnotation: name,
        classless: !name || flags.isOn('empty-ingress-class') ? 'by-default' : undefined,
        namespaces,
        ignoredNamespaces,
        namespaceSelector: namespaces || ignoredNamespaces ? undefined : flags.get('namespace-label-selector'),
        carriesTraffic: true,
      },
    ];
  },
  // HAProxy's behaviour is not known, so it is not blamed for a status that someone else changed.
  rewritesStatus: false,
  writesStatusWithin: MINUTE,
  events: NO_EVENTS,
};
