import { MINUTE } from '../../util/time.js';
import type { FoundContainer, Profile, Publishing } from './profile.js';
import { ownNamespaceOf, publishingService } from './profile.js';

async function publishingOf({ flags, workload, readConfigMap }: FoundContainer): Promise<Publishing> {
  if (!flags.isOn('report-ingress-status')) return { type: 'nothing', why: 'it runs without -report-ingress-status' };
  const configMap = flags.get('nginx-configmaps');
  const config = configMap ? await readConfigMap(configMap) : {};
  if (!config) return { type: 'unknown', why: `its ConfigMap ${configMap} cannot be read` };
  const [address, service] = [config['external-status-address']?.trim(), flags.get('external-service')];
  if (address) return { type: 'addresses', addresses: [address] };
  if (service) return publishingService(service, workload);
  return flags.get('ingresslink')
    ? { type: 'unknown', why: 'its address comes from an IngressLink' }
    : { type: 'nothing', why: 'it has neither -external-service nor external-status-address' };
}

/** F5's NGINX Ingress Controller, which is not ingress-nginx. */
export const nginxInc: Profile = {
  id: 'nginx-inc',
  title: 'NGINX Ingress Controller',
  async recognise(found) {
    const { flags, container } = found;
    // Do not test for -nginx-plus: NGINX Gateway Fabric has that flag too.
    const hasNginxIncFlags = ['nginx-configmaps', 'report-ingress-status'].some((flag) => flags.has(flag));
    if (!hasNginxIncFlags && !/(^|\/)nginx-(plus-)?ingress([:@]|$)/.test(container.image)) return [];
    const name = flags.get('ingress-class') ?? 'nginx';
    const lease = `${ownNamespaceOf(found)}/${flags.get('leader-election-lock-name') ?? 'nginx-ingress-leader-election'}`;
    return [
      {
        publishes: await publishingOf(found),
        lease: flags.isOn('enable-leader-election') === false ? undefined : lease,
        ingressClasses: [{ name }],
        classAnnotation: name,
        namespaces: flags.list('watch-namespace'),
        namespaceSelector: flags.get('watch-namespace-label'),
        carriesTraffic: true,
      },
    ];
  },
  // The controller rejects an Ingress without a host, and only its leader then empties the status.
  probes: { kind: 'Ingress', light: { isReused: true, answer: 'dummy-removed' } },
  rewritesStatus: false,
  // The controller writes the status after an NGINX reload, whose timeout is a minute.
  writesStatusWithin: MINUTE,
  events: {
    failed: ['Rejected', 'AddedOrUpdatedWithError'],
    applied: ['AddedOrUpdated', 'AddedOrUpdatedWithWarning'],
    fromLeader: [],
    reloadFailed: 'AddedOrUpdatedWithError',
  },
  ownLeaseAdvice: 'its own -leader-election-lock-name',
};
