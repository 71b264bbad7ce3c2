import type { Owner, Service } from '../../../../kube/model.js';
import { idOf } from '../../../../kube/model.js';
import { generatedFor, lbcStack } from './lbc-tags.js';
import type { OwnerKind } from './owner-kind.js';

const PREFIX = 'service.k8s.aws';
const FINALIZER = `${PREFIX}/resources`;

export const TYPE_ANNOTATION = 'service.beta.kubernetes.io/aws-load-balancer-type';

export const asksForLbc = ({ loadBalancerClass, annotations }: Service): boolean =>
  loadBalancerClass
    ? loadBalancerClass === `${PREFIX}/nlb`
    : ['external', 'nlb-ip'].includes(annotations[TYPE_ANNOTATION] ?? '');

const holds = (object: Owner): boolean => object.kind === 'Service' && object.finalizers.includes(FINALIZER);

/** A Service of any type that has its NLB from the AWS Load Balancer Controller. */
export const service: OwnerKind = {
  id: 'service',
  describeOwner: (name) => `Service ${name}`,
  recognise: ({ tags }) => lbcStack(tags, PREFIX),
  keysOf: (object) => (object.kind === 'Service' ? [idOf(object)] : []),
  relation(_name, object, { publishes }) {
    if (holds(object)) return 'holds';
    return publishes || (object.kind === 'Service' && asksForLbc(object)) ? 'owns' : 'namesake';
  },
  stacksWithFinalizerOn: (object) => (holds(object) ? [idOf(object)] : []),
  finalizer: () => FINALIZER,
  generated: generatedFor(PREFIX),
};
