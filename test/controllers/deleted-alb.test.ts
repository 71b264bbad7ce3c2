import { expect } from 'vitest';
import { everOpened, openFindings, ticks, ticksUntilOpen, ticksUntilQuiet, waitForAddress } from '../stories/steps.js';
import { lbcWorkload } from '../stories/workloads.js';
import { controllerCase } from './case.js';

controllerCase(
  'finds an ALB that is deleted by hand beside LBC 3.5.0, and its advice brings one back',
  async (stage, { account, kube }) => {
    await (await stage.install(lbcWorkload({ version: '3.5.0', replicas: 1 }))).leader();
    await stage.configure({});
    await kube.service('shop/web', { spec: { type: 'NodePort' } });
    await kube.ingress('shop/web', { className: 'alb' });
    await waitForAddress(stage, 'shop/web');
    await ticks(stage, 2);

    const [{ LoadBalancerArn }] = (await account.elb.describeLoadBalancers({})).LoadBalancers;
    await account.elb.deleteLoadBalancer({ LoadBalancerArn });
    await ticksUntilOpen(stage, 3, 'entry-point-down');
    const [{ next }] = await openFindings(stage, ['entry-point-down'], /web.example.com fails/);

    const [, key, value] = /annotate ingress web --overwrite (\w+)=(\w+)/.exec(next);
    await kube.patch('Ingress', 'shop/web', { metadata: { annotations: { [key]: value } } });
    await ticksUntilQuiet(stage, 4);
    expect(await stage.addressOf('shop/web')).toBe(await stage.albOf('shop/web'));
    everOpened(stage, ['entry-point-down']);
  },
);
