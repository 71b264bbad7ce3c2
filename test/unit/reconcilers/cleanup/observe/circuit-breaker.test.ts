import { expect, it } from 'vitest';
import { checkCircuitBreaker } from '../../../../../lib/reconcilers/cleanup/observe/circuit-breaker.js';
import { evidenceOf, factsOf, firstState, lbcTags, loadBalancer, snapshotOf } from '../../../fixtures.js';

const orphan = (name, tags) => loadBalancer(name, { ...lbcTags(`shop/${name}`), ...tags });

const reader = {
  async read({ name }) {
    if (name === 'shop/denied') return evidenceOf({ attributes: undefined }, { attributes: { why: 'AccessDenied' } });
    return evidenceOf({ attributes: { any: { 'deletion_protection.enabled': String(name === 'shop/protected') } } });
  },
  stillExisting: async (resources) => resources.map(({ id }) => id).filter((id) => !id.includes('vanished')),
};

it.each([
  ['no third', [], 0],
  ['a third', [orphan('third')], 3],
  ['a third with the keep tag', [orphan('kept', { 'ingress-warden/keep': '' })], 0],
  ['a third with deletion protection', [orphan('protected')], 0],
  ['a third whose protection cannot be read', [orphan('denied')], 3],
  ['a third that its controller has just deleted', [orphan('vanished')], 0],
])('with maxOrphans 2, two orphans and %s', async (_, more, held) => {
  const snapshot = snapshotOf([orphan('first'), orphan('second'), ...more]);
  const { state } = await checkCircuitBreaker(
    { cluster: factsOf({ maxOrphans: 2 }), snapshot, state: firstState() },
    reader,
  );
  expect(Object.values(state.candidates).filter(({ isHeldByBreaker }) => isHeldByBreaker)).toHaveLength(held);
});
