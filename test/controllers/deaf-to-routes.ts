import { expect } from 'vitest';
import {
  everOpened,
  openFindings,
  ticks,
  ticksUntil,
  ticksUntilOpen,
  ticksUntilQuiet,
  typesOf,
} from '../stories/steps.js';
import { configureAndGrant, installGateway } from './gateways.js';

/** Routes in more states than `web` has. Envoy Gateway keeps the old entry of one whose parent has changed. */
async function addRoutes({ routes }) {
  await routes.create('rpc', 'GRPCRoute');
  await routes.create('moved');
  await routes.waitForAnswer('rpc', 'GRPCRoute');
  await routes.waitForAnswer('moved');
  await routes.nameListener('moved');
  await routes.waitForAnswer('moved');
}

async function nameByDefault(stage, sandbox, installed, release) {
  const { routes } = installed;
  await configureAndGrant(stage, sandbox, {});
  await stage.tick();
  await stage.record(`${release}-healthy`);

  const leader = await installed.leader();
  await installed.goDeaf();
  await routes.setPath('web', '/first-edit');
  const actions = await stage.tick();
  await stage.record(`${release}-deaf`);
  actions.push(...(await ticksUntilOpen(stage, 7, 'stalled-leader')));
  await openFindings(stage, ['stalled-leader'], new RegExp(`HTTPRoute ${routes.idOf('web')}`), new RegExp(leader));
  expect([actions, await routes.isAccepted('web'), await installed.leader()]).toEqual([[], false, leader]);

  await installed.restartByHand();
  await routes.waitForAnswer('web');
  await ticksUntilQuiet(stage, 3);
}

async function cureWithHealing(stage, sandbox, installed, remedy) {
  const { routes } = installed;
  await configureAndGrant(stage, sandbox, { heal: { mode: 'enforce' } });
  // Only a controller that has answered a probe can fail one, and the warden reads the answer a tick later.
  await stage.waitFor('an answer to the probe', installed.probeAnswer);
  expect(await ticks(stage, 2)).toEqual([]);

  const leader = await installed.leader();
  await installed.goDeaf();
  const deafAt = Date.now();
  await routes.setPath('web', '/second-edit');
  expect(typesOf(await ticksUntil(stage, 11, 'a remedy', (actions) => actions.length > 0))).toEqual([remedy]);
  await routes.waitForAnswer('web');
  expect((Date.now() - deafAt) / 60_000).toBeLessThan(11);
  expect(await installed.leader()).not.toBe(leader);
  expect(await ticksUntilQuiet(stage, 3)).toEqual([]);
}

/** A leader goes deaf and misses a route's edit twice: under the default settings, and then with healing on. */
export const deafToRoutes = (workload, remedy) => async (stage, sandbox) => {
  const installed = await installGateway(stage, sandbox, workload);
  await addRoutes(installed);
  const proxy = await installed.gateway.proxy();
  await nameByDefault(stage, sandbox, installed, `${workload.program}-${workload.version}`);
  await cureWithHealing(stage, sandbox, installed, remedy);
  expect(await installed.gateway.proxy()).toEqual(proxy);
  everOpened(stage, ['stalled-leader']);
};
