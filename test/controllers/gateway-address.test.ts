import { expect } from 'vitest';
import { ticks, ticksUntil, typesOf } from '../stories/steps.js';
import { controllerCase } from './case.js';
import { envoyGatewayWorkload } from './envoy-gateway.js';
import { configureAndGrant, installGateway } from './gateways.js';

controllerCase("puts back a Gateway's address, which Envoy Gateway 1.9.0 then leaves", async (stage, sandbox) => {
  const { gateway, routes, leader } = await installGateway(stage, sandbox, envoyGatewayWorkload({ replicas: 1 }));
  const first = await leader();
  await configureAndGrant(stage, sandbox, { status: { gateways: true } });
  // The warden puts back only an address that it has seen the controller give.
  expect(await ticks(stage, 2)).toEqual([]);
  const { status } = await gateway.read();

  await sandbox.kube.setStatus('Gateway', gateway.id, { addresses: [] });
  const actions = await ticksUntil(stage, 6, 'the address', gateway.address);
  const repaired = await gateway.read();
  expect([typesOf(actions), repaired.status]).toEqual([['repaired-status'], status]);

  // An edit of a route makes the controller work out the Gateway's status again.
  await routes.setPath('web', '/edited');
  await routes.waitForAnswer('web');
  expect(await ticks(stage, 3)).toEqual([]);
  expect([await gateway.read(), await leader(), await stage.findings()]).toEqual([repaired, first, []]);
});
