import { expect, it } from 'vitest';
import { clusterWritesOf } from '../../../lib/operator/approval-grant.js';

const releasing = (kind) => ({ releases: [{ object: { kind, namespace: 'shop', name: 'web' } }] });

it.each([
  [{ deletes: ['sg-123'] }, []],
  [releasing('Ingress'), ['patch ingresses in shop']],
  [releasing('Service'), ['patch services in shop']],
  [releasing('Gateway'), ['patch gateways in shop']],
  [releasing('TargetGroupBinding'), ['patch targetgroupbindings in shop']],
  [
    { deletes: ['TargetGroupBinding shop/web'] },
    ['delete targetgroupbindings in shop', 'patch targetgroupbindings in shop'],
  ],
])('%j takes the writes %j', (proposal, expected) => {
  const writes = clusterWritesOf({ releases: [], deletes: [], ...proposal });
  expect(writes.map(({ verb, resource, namespace }) => `${verb} ${resource} in ${namespace}`)).toEqual(expected);
});
