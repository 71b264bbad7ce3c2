import { describeClaim } from '../../model.js';
import { stackGuard } from './guard.js';

// Guards for a stack that may not really be abandoned.

export const breaker = stackGuard({
  name: 'breaker',
  overridable: true,
  needs: [],
  check: ({ breakerHeld, config }) =>
    breakerHeld ? [`it was one of more than ${config.maxOrphans} ownerless stacks at once (maxOrphans)`] : [],
});

export const superseded = stackGuard({
  name: 'superseded',
  overridable: true,
  needs: [],
  check: ({ candidate }) => (candidate.ownership === 'superseded' ? candidate.claims.map(describeClaim) : []),
});

export const stillClaimed = stackGuard({
  name: 'still-claimed',
  overridable: true,
  needs: [],
  check: ({ candidate }) => (candidate.ownership === 'claimed' ? candidate.claims.map(describeClaim) : []),
});
