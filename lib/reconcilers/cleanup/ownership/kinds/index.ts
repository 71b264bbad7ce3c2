import { autoMode } from './auto-mode.js';
import { backendGroup } from './backend-group.js';
import { cloudProvider } from './cloud-provider.js';
import { gateway } from './gateway.js';
import { ingress } from './ingress.js';
import type { OwnerKind } from './owner-kind.js';
import { service } from './service.js';

const LBC_KINDS = [ingress, service, gateway('alb'), gateway('nlb')];

/**
 * A resource belongs to the first kind that recognises it. Order matters: LBC's resources can have the cloud provider's
 * tags too.
 */
export const OWNER_KINDS: OwnerKind[] = [autoMode, ...LBC_KINDS, backendGroup, cloudProvider];

/** The kind that a stack's id starts with. */
export const ownerKindOf = (stackId: string): OwnerKind | undefined =>
  OWNER_KINDS.find(({ id }) => stackId.startsWith(`${id}:`));

/** True when the AWS Load Balancer Controller created the stack for an Ingress, a Service or a Gateway. */
export const isLbcStack = ({ kind }: { kind: string }): boolean => LBC_KINDS.some(({ id }) => id === kind);
