import https from 'node:https';
import { hostname } from 'node:os';
import { PROVIDER_FLAGS, prepareCloudProvider } from './cloud-provider.js';
import { json, send, serve } from './http.js';
import { startKubelet } from './kubelet.js';
import { listen, shut } from './processes.js';

export const PROVIDER_DEPLOYMENT = 'kube-system/provider';

/** A pod has its own host name, and a Lease's holder starts with that. This relay puts the pod's name for the machine's. */
async function startPodRelay({ kube: { server } }, pod) {
  const [machine, own] = [`"${hostname()}_`, `"${pod}_`];
  const renaming = serve(async ({ url, body, ...request }) => {
    const sent = Buffer.from(String(body).replace(machine, own));
    const reply = await send(server.directUrl + url, { ...request, body: sent, ca: server.certificate });
    return { ...reply, body: String(reply.body).replace(own, machine) };
  });
  const relay = https.createServer(server.tls, (request, response) => {
    const { url, method, headers } = request;
    if (url.includes('/leases')) return renaming(request, response);
    const upstream = https.request(server.directUrl + url, { method, headers, ca: server.certificate }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(response);
    });
    response.on('close', () => upstream.destroy());
    request.pipe(upstream.on('error', () => response.destroy()));
  });
  return { url: `https://127.0.0.1:${await listen(relay)}`, relay };
}

/** Tests move the warden's clock ahead by minutes. A Lease that a process still renews has to keep up with it. */
function keepLeasesInStep({ kube, clock }) {
  kube.server.amend = ({ url }, reply) => {
    if (!url.includes('/leases/') || reply.status !== 200) return reply;
    const lease = JSON.parse(reply.body);
    const renewedAt = Date.parse(lease.spec.renewTime);
    if (Date.now() - renewedAt > lease.spec.leaseDurationSeconds * 1000) return reply;
    return json({ ...lease, spec: { ...lease.spec, renewTime: new Date(renewedAt + clock.ahead).toISOString() } });
  };
}

/** The real cloud provider as a Deployment of the cluster: one leader-elected process for each pod. */
export async function deployCloudProvider(sandbox, replicas, container = { args: PROVIDER_FLAGS }) {
  const startProvider = await prepareCloudProvider(sandbox);
  keepLeasesInStep(sandbox);
  const kubelet = startKubelet(sandbox, async (pod) => {
    const { url, relay } = await startPodRelay(sandbox, pod);
    const running = startProvider(pod, url);
    return { ...running, stop: () => running.stop().then(() => shut(relay)) };
  });
  await sandbox.kube.workload(PROVIDER_DEPLOYMENT, { ...container, spec: { replicas } });
  return kubelet;
}
