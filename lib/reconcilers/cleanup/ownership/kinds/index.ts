import type { OwnerKind } from '../../model.js';
import { autoMode } from './auto-mode.js';
import { backendGroup } from './backend-group.js';
import { cloudProvider } from './cloud-provider.js';
import { gateway } from './gateway.js';
import { ingress } from './ingress.js';
import { service } from './service.js';

/** The first kind that recognises a resource has it. LBC's resources can carry the cloud provider's tags too. */
export const OWNER_KINDS: OwnerKind[] = [
  autoMode,
  ingress,
  service,
  gateway('alb'),
  gateway('nlb'),
  backendGroup,
  cloudProvider,
];
