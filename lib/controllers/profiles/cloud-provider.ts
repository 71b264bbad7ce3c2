import type { Service } from '../../kube/model.js';
import { MINUTE } from '../../util/time.js';
import { awsCauseOf, isObjectConfigError } from './aws-errors.js';
import { asksForLbc, TYPE_ANNOTATION } from './lbc/objects.js';
import type { Profile } from './profile.js';

export const CLOUD_PROVIDER_FINALIZER = 'service.kubernetes.io/load-balancer-cleanup';
const LEASE = 'cloud-controller-manager';
const SYNC_FAILED = 'SyncLoadBalancerFailed';

export const loadBalancerNameFor = ({ uid }: { uid: string }): string => `a${uid.replaceAll('-', '')}`.slice(0, 32);

/** Returns the name of the NLB for which the cloud provider added a rule to the nodes' security group. */
export const nlbNamedIn = (description = ''): string | undefined =>
  /^kubernetes\.io\/rule\/nlb\/(?:client|health)=(.+)$/.exec(description)?.[1];

export const isClientRule = (description = ''): boolean => description.startsWith('kubernetes.io/rule/nlb/client=');

/**
 * The description of the rules that allow path MTU discovery. The cloud provider keeps one for each source range of the
 * client rules, shared by all its NLBs.
 */
export const MTU_RULE = 'kubernetes.io/rule/nlb/mtu';

/**
 * Returns the type of load balancer that the cloud provider creates for a Service. Undefined when the Service belongs
 * to LBC or another controller.
 */
export function typeWantedBy(service: Service): 'classic' | 'nlb' | undefined {
  if (service.loadBalancerClass || asksForLbc(service)) return undefined;
  return service.annotations[TYPE_ANNOTATION] === 'nlb' ? 'nlb' : 'classic';
}

/**
 * Kubernetes' Service controller with the AWS cloud provider. EKS runs it in the managed control plane, so the cluster
 * has no workload for it.
 */
export const cloudProviderProfile: Profile = {
  id: 'cloud-provider',
  title: 'AWS cloud provider',
  recognise({ flags, container: { image, args } }) {
    const program = [image, ...args.slice(0, 1)].join(' ');
    // The cluster autoscaler takes --cloud-provider too.
    const isControllerManager = program.includes('controller-manager') || flags.has('configure-cloud-routes');
    if (flags.get('cloud-provider') !== 'aws' || !isControllerManager) return [];
    const fallback = program.includes('kube-controller-manager') ? 'kube-controller-manager' : LEASE;
    const lease = `${flags.get('leader-elect-resource-namespace') ?? 'kube-system'}/${flags.get('leader-elect-resource-name') ?? fallback}`;
    return [
      {
        publishes: { type: 'load-balancers' },
        lease: flags.isOn('leader-elect') === false ? undefined : lease,
        carriesTraffic: false,
      },
    ];
  },
  defaultLease: LEASE,
  servesNoIngress: true,
  serviceFinalizer: CLOUD_PROVIDER_FINALIZER,
  runByEks: true,
  rewritesStatus: false,
  writesStatusWithin: 5 * MINUTE,
  events: {
    failed: [SYNC_FAILED],
    applied: ['EnsuredLoadBalancer'],
    fromLeader: [
      SYNC_FAILED,
      'EnsuringLoadBalancer',
      'EnsuredLoadBalancer',
      'UpdatedLoadBalancer',
      'DeletedLoadBalancer',
    ],
  },
  causeOf: (message) =>
    awsCauseOf(message) ?? {
      culprit:
        isObjectConfigError(message) || /annotation|not supported|unsupported/i.test(message)
          ? 'involved-object'
          : 'unknown',
    },
};
