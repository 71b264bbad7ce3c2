import { MINUTE } from '../../../util/time.js';
import type { FoundContainer, Profile } from '../profile.js';
import { lbcCauseOf } from './errors.js';
import { GATEWAY_CONTROLLERS, LBC_CONTROLLER, LBC_SERVICE_FINALIZER, SERVICE_CLASS } from './objects.js';

const LBC_LEASE = 'aws-load-balancer-controller-leader';

const FAILED = ['FailedLoadGroupID', 'FailedBuildModel', 'FailedDeployModel', 'FailedAddFinalizer'];

/** LBC emits the two `Failed…` Warnings only after it has deployed the stack, so they also mean "applied". */
const APPLIED = ['SuccessfullyReconciled', 'FailedUpdateStatus', 'FailedRemoveFinalizer'];

function isLbc({ flags, container: { image }, workload }: FoundContainer): boolean {
  const ownFlags = ['ingress-class', 'aws-vpc-id', 'load-balancer-class', 'enable-shield'];
  return (
    image.includes('aws-load-balancer-controller') ||
    (flags.has('cluster-name') &&
      (ownFlags.some((flag) => flags.has(flag)) || workload.name.includes('aws-load-balancer-controller')))
  );
}

export const lbc: Profile = {
  id: 'alb',
  title: 'AWS Load Balancer Controller',
  recognise(found) {
    const { flags, workload } = found;
    // Version 1 has the same flags, but no Lease and no finalizers.
    if (!isLbc(found) || /aws-alb-ingress-controller:v1\./.test(found.container.image)) return [];
    const lease = `${flags.get('leader-election-namespace') ?? workload.namespace}/${flags.get('leader-election-id') ?? LBC_LEASE}`;
    return [
      {
        publishes: { type: 'load-balancers' },
        lease: flags.isOn('enable-leader-election') === false ? undefined : lease,
        ingressClasses: [{ controller: LBC_CONTROLLER }],
        classAnnotation: flags.get('ingress-class') ?? 'alb',
        classless: flags.has('ingress-class') && !flags.get('ingress-class') ? 'by-flag' : undefined,
        namespaces: flags.list('watch-namespace'),
        serviceClass: flags.list('feature-gates')?.includes('EnableServiceController=false')
          ? undefined
          : (flags.get('load-balancer-class') ?? SERVICE_CLASS),
        vpcId: flags.get('aws-vpc-id'),
        region: flags.get('aws-region'),
        gatewayControllers: GATEWAY_CONTROLLERS,
        clusterTag: flags.get('cluster-name'),
        carriesTraffic: false,
      },
    ];
  },
  defaultLease: LBC_LEASE,
  groupsIngresses: true,
  serviceFinalizer: LBC_SERVICE_FINALIZER,
  writesServiceStatusOnce: true,
  rewritesStatus: false,
  writesStatusWithin: 30 * MINUTE,
  events: {
    failed: FAILED,
    applied: APPLIED,
    fromLeader: [...APPLIED, 'FailedLoadGroupID', 'FailedBuildModel', 'FailedDeployModel'],
  },
  causeOf: lbcCauseOf,
  probes: {
    kind: 'Ingress',
    light: { byAnnotation: true, answer: { warning: 'FailedLoadGroupID' } },
    deep: { byAnnotation: true, reachesWorker: true, answer: { warning: 'FailedBuildModel' } },
  },
  webhookDomain: '.elbv2.k8s.aws',
  ownLeaseAdvice: 'its own --leader-election-id',
};
