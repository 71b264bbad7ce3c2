import { getDefaultAutoSelectFamilyAttemptTimeout, setDefaultAutoSelectFamilyAttemptTimeout } from 'node:net';
import { KubeConfig } from '@kubernetes/client-node';
import { expect, it } from 'vitest';
import { KubeConnection } from '../../../lib/kube/connection.js';

it('gives each address of a dual-stack endpoint time for a round trip around the world', () => {
  setDefaultAutoSelectFamilyAttemptTimeout(250);
  new KubeConnection({ kubeConfig: new KubeConfig() });
  expect(getDefaultAutoSelectFamilyAttemptTimeout()).toBeGreaterThanOrEqual(1000);
});
