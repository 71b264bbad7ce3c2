import { asksForLbc, LBC_SERVICE_FINALIZER } from '../../../../controllers/profiles/lbc/objects.js';
import type { Owner } from '../../../../kube/model.js';
import { idOf } from '../../../../kube/model.js';
import { generatedFor, lbcStack } from './lbc-tags.js';
import type { OwnerKind } from './owner-kind.js';

const PREFIX = 'service.k8s.aws';

const hasFinalizer = (object: Owner): boolean =>
  object.kind === 'Service' && object.finalizers.includes(LBC_SERVICE_FINALIZER);

/** A Service of any type that has its NLB from the AWS Load Balancer Controller. */
export const service: OwnerKind = {
  id: 'service',
  objectKind: 'Service',
  describeOwner: (name) => `Service ${name}`,
  recognise: ({ tags }) => lbcStack(tags, PREFIX),
  keysOf: (object) => (object.kind === 'Service' ? [idOf(object)] : []),
  relation(_name, object, { publishes }) {
    if (hasFinalizer(object)) return 'holds';
    return publishes || (object.kind === 'Service' && asksForLbc(object)) ? 'owns' : 'namesake';
  },
  stacksWithFinalizerOn: (object) => (hasFinalizer(object) ? [idOf(object)] : []),
  finalizer: () => LBC_SERVICE_FINALIZER,
  generated: generatedFor(PREFIX),
};
