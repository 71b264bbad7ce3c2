import { expect } from 'vitest';
import { everOpened, ticks, ticksUntil, ticksUntilQuiet, typesOf } from '../stories/steps.js';
import { controllerCase } from './case.js';
import { envoyGatewayWorkload } from './envoy-gateway.js';
import { configureAndGrant, installGateway } from './gateways.js';

controllerCase('restarts an Envoy Gateway 1.9.0 that has lost its Lease and stays up', async (stage, sandbox) => {
  const envoy = await installGateway(stage, sandbox, envoyGatewayWorkload({ replicas: 1 }));
  const [first, proxy] = [await envoy.leader(), await envoy.gateway.proxy()];
  await configureAndGrant(stage, sandbox, { heal: { mode: 'enforce' } });
  expect(await ticks(stage, 2)).toEqual([]);

  await envoy.cutOffLeader();
  await envoy.routes.setPath('web', '/edited');
  // It closes its health port too, so its pod is no longer Ready.
  const [pod] = envoy.pods();
  await stage.waitFor('its pod to fail the readiness probe', async () => !(await pod.isReady()));
  const actions = await ticksUntil(stage, 10, 'a remedy', (done) => done.length > 0);
  expect([typesOf(actions), pod.exits]).toEqual([['restarted-deployment'], 0]);

  await envoy.routes.waitForAnswer('web');
  expect(await envoy.leader()).not.toBe(first);
  expect(await ticksUntilQuiet(stage, 3)).toEqual([]);
  expect(await envoy.gateway.proxy()).toEqual(proxy);
  everOpened(stage, ['no-leader']);
});
