import type { Owner } from '../../../../kube/model.js';
import { idOf } from '../../../../kube/model.js';
import { generatedFor, lbcStack } from './lbc-tags.js';
import type { OwnerKind } from './owner-kind.js';

/** A Gateway of the AWS Load Balancer Controller, with an ALB or an NLB. */
export function gateway(type: 'alb' | 'nlb'): OwnerKind {
  const prefix = `gateway.k8s.aws.${type}`;
  const finalizer = `gateway.k8s.aws/${type}`;
  const hasFinalizer = (object: Owner): boolean => object.kind === 'Gateway' && object.finalizers.includes(finalizer);
  return {
    id: `gateway-${type}`,
    objectKind: 'Gateway',
    describeOwner: (name) => `Gateway ${name}`,
    recognise: ({ tags }) => lbcStack(tags, prefix),
    keysOf: (object) => (object.kind === 'Gateway' ? [idOf(object)] : []),
    relation(_name, object, { publishes }) {
      if (hasFinalizer(object)) return 'holds';
      return publishes ? 'owns' : 'namesake';
    },
    stacksWithFinalizerOn: (object) => (hasFinalizer(object) ? [idOf(object)] : []),
    finalizer: () => finalizer,
    whyUnknown: (_stack, { hasGatewayApi }) => (hasGatewayApi ? undefined : 'the Gateway API is not installed'),
    generated: generatedFor(prefix),
  };
}
