import { xml } from '../sandbox/aws-proxy.js';
import { installNginx } from './installs.js';

export const READY = { ready: true, serving: true };
export const NOT_READY = { ready: false, serving: false };

export const buildNlb = async ({ account }, name) => {
  const nlb = await account.stack('net/nginx', { prefix: 'service.k8s.aws', type: 'network', name });
  await account.registerTarget(nlb);
  return nlb;
};

/** ingress-nginx with two ready pods behind an NLB, and the Ingresses shop/web and shop/api. Returns the NLB. */
export async function installProxy(sandbox, balancer) {
  const { kube } = sandbox;
  const nlb = balancer ?? (await buildNlb(sandbox));
  await installNginx(sandbox);
  await kube.patch('Service', 'net/nginx', { metadata: { finalizers: ['service.k8s.aws/resources'] } });
  await kube.publish('Service', 'net/nginx', [nlb.dnsName]);
  await kube.lease('net/leader', 'nginx-7d9f-x2x4k');
  await kube.endpoints('net/nginx', READY, READY);
  for (const id of ['shop/web', 'shop/api']) await kube.ingress(id, { className: 'nginx', publishes: nlb.dnsName });
  return nlb;
}

/** The emulator calls every target healthy. This has ELB give each target a state and a reason, as in `unhealthy Target.Timeout`. */
export function setTargetHealth({ aws }, ...targets) {
  const members = targets.map((target, index) => {
    const [state, reason] = target.split(' ');
    const health = `<State>${state}</State>${reason ? `<Reason>${reason}</Reason>` : ''}`;
    return `<member><Target><Id>10.0.0.${index}</Id></Target><TargetHealth>${health}</TargetHealth></member>`;
  });
  const result = `<TargetHealthDescriptions>${members.join('')}</TargetHealthDescriptions>`;
  aws.intercept = ({ action }) =>
    action === 'DescribeTargetHealth'
      ? xml(`<R><DescribeTargetHealthResult>${result}</DescribeTargetHealthResult></R>`)
      : undefined;
}
