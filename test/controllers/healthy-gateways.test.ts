import { expect } from 'vitest';
import { ALL_POWERS, everOpened } from '../stories/steps.js';
import { controllerCase } from './case.js';
import { envoyGatewayWorkload } from './envoy-gateway.js';
import { configureAndGrant, installGateway } from './gateways.js';
import { nginxGatewayFabricWorkload } from './nginx-gateway-fabric.js';

const MINUTES = 30;

/** Users change their routes at different times in the minute. */
const SECONDS_BEFORE_TICK = [40, 30, 20, 10];

/** Each three minutes, a route is made, edited and deleted. Returns once the Gateway counts the users' routes alone. */
async function changeRoute(stage, { routes, gateway }, minute) {
  const [name, step] = [`number-${Math.floor(minute / 3)}`, minute % 3];
  await [() => routes.create(name), () => routes.setPath(name, '/edited'), () => routes.delete(name)][step]();
  const isDeleted = step === 2;
  if (!isDeleted) await routes.waitForAnswer(name);
  await stage.waitFor(
    `${gateway.id} to count its routes, and no probe`,
    async () => (await gateway.read()).status.listeners[0].attachedRoutes === (isDeleted ? 1 : 2),
  );
}

controllerCase(
  'changes and says nothing in half an hour beside a healthy Envoy Gateway and NGINX Gateway Fabric',
  async (stage, sandbox) => {
    const installed = [];
    for (const workloadOf of [envoyGatewayWorkload, nginxGatewayFabricWorkload])
      installed.push(await installGateway(stage, sandbox, workloadOf({ replicas: 1 })));
    const ofEach = (read) => Promise.all(installed.map(read));
    const versions = () => ofEach(async ({ gateway }) => (await gateway.read()).metadata.resourceVersion);
    const workloads = () =>
      ofEach(async ({ leader, exits, gateway }) => [await leader(), exits(), await gateway.proxy()]);
    const before = await workloads();
    await configureAndGrant(stage, sandbox, { ...ALL_POWERS, status: { ...ALL_POWERS.status, gateways: true } });

    const answers = installed.map(() => new Set());
    // A controller writes to its Gateway when the number of routes changes, so a version holds from one change to the next.
    let settled = await versions();
    for (let minute = 0; minute < MINUTES; minute++) {
      await stage.beforeNextTick(SECONDS_BEFORE_TICK[minute % SECONDS_BEFORE_TICK.length]);
      expect(await versions(), `the Gateways in minute ${minute}`).toEqual(settled);
      for (const [index, answer] of (await ofEach(({ probeAnswer }) => probeAnswer())).entries())
        if (answer) answers[index].add(`${answer.status} ${answer.reason}`);
      await ofEach((controller) => changeRoute(stage, controller, minute));
      settled = await versions();
      expect(await stage.tick()).toEqual([]);
    }

    expect(answers.map((seen) => [...seen])).toEqual(installed.map(() => ['False NoMatchingParent']));
    expect([await versions(), await workloads(), sandbox.writes]).toEqual([settled, before, []]);
    everOpened(stage, []);
  },
);
