import { lacksTargetType } from '../../../../controllers/profiles/lbc/objects.js';
import type { Service } from '../../../../kube/model.js';
import type { ObjectServing } from '../../addresses/model.js';
import type { ClusterView } from '../../cluster-reads.js';
import type { Work } from '../model.js';
import type { WorkAdapter } from './adapter.js';
import { fromAddressPlans, lacksAnswer, provisioningWork } from './adapter.js';

function workOnService(
  service: Service,
  { controller, loadBalancer }: ObjectServing,
  seenSince: number,
  view: ClusterView,
): Work | undefined {
  const { writesServiceStatusOnce, serviceFinalizer = '' } = controller?.profile ?? {};
  if (lacksTargetType(service) || (loadBalancer && writesServiceStatusOnce)) return undefined;
  return provisioningWork(
    service,
    service.finalizers.includes(serviceFinalizer) ? 'added' : 'missing',
    seenSince,
    view,
  );
}

export const serviceWork: WorkAdapter = (context) =>
  fromAddressPlans('Service', context, (outcome) => {
    const { object, served, driftingSince = context.now } = outcome;
    return { work: lacksAnswer(outcome) ? workOnService(object, served, driftingSince, context.reads) : undefined };
  });
