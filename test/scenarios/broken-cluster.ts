import { json } from '../sandbox/http.js';

/** The demo's failures in one cluster, for `scan`: a lost Lease, an Ingress with no address, a stuck deletion and a leak. */
export async function breakCluster({ kube, account }) {
  const args = ['--publish-service=$(POD_NAMESPACE)/nginx', '--election-id', 'nginx-leader'];
  await kube.workload('networking/nginx', { image: 'ingress-nginx/controller:v1.15.1', args });
  await kube.ingressClass('nginx', 'k8s.io/ingress-nginx');
  await kube.service('networking/nginx', { publishes: 'public-4f2a.elb.example.com' });
  await kube.lease('networking/nginx-leader', 'nginx-7d9f-x2x4k', { fresh: false });
  await kube.ingress('shop/web', { className: 'nginx' });

  await kube.lease('kube-system/aws-load-balancer-controller-leader', 'lbc-5c8b-q7p2m_0f3e');
  await account.stack('shop/spring-sale', { name: 'k8s-shop-springsa-5d1c' });
  const { dnsName } = await account.stack('shop/checkout', { name: 'k8s-shop-checkout-b7e0' });
  await kube.ingress('shop/checkout', {
    className: 'alb',
    finalizers: ['ingress.k8s.aws/resources'],
    publishes: dnsName,
  });
  await kube.delete('Ingress', 'shop/checkout');
  // The API cannot backdate a deletion or a workload, and the CLI runs on real time, so the relay ages them by two hours.
  kube.server.intercept = async ({ url }, forward) => {
    const agedKey = url.includes('/deployments?') ? 'creationTimestamp' : 'deletionTimestamp';
    if (!/\/(ingresses|deployments)\?/.test(url)) return undefined;
    const reply = await forward();
    const aged = (key, value) => (key === agedKey ? new Date(Date.parse(value) - 7_200_000).toISOString() : value);
    return json(JSON.parse(reply.body, aged), reply.status);
  };
}
