import { setDefaultAutoSelectFamilyAttemptTimeout } from 'node:net';
import { SECOND } from './time.js';

/**
 * Node gives each address of a host but the last only 250 ms to connect. A dual-stack endpoint in a distant region
 * then cannot be reached from a network without IPv6. The setting is process-wide, so that it also covers the agents
 * that the Kubernetes client makes for a kubeconfig.
 */
export const allowSlowConnections = (): void => setDefaultAutoSelectFamilyAttemptTimeout(SECOND);
