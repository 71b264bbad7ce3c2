import { createHash, generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { json, send, serve } from './http.js';
import { freePort, listen, shut, start, until } from './processes.js';
import { whoSigned } from './token-check.js';

/** A real kube-apiserver and etcd, behind a relay that records calls and injects faults. */
export async function startApiServer(programs, scratch, name, identities) {
  const dir = mkdtempSync(join(scratch, 'kube-'));
  const file = (base, text) => {
    writeFileSync(join(dir, base), text);
    return join(dir, base);
  };
  // `access` plays the cluster's access entries: the groups of each IAM principal.
  const server = { name, aliases: [], access: new Map(), calls: [], intercept: undefined, adminToken: randomUUID() };

  /** The API server remembers whose a token is. A suffix makes it ask again once the access entries have changed. */
  function withAccessVersion(headers) {
    if (!headers.authorization?.startsWith('Bearer k8s-aws-v1.')) return headers;
    const version = createHash('sha256').update(JSON.stringify([...server.access, server.aliases]));
    return { ...headers, authorization: `${headers.authorization}~${version.digest('hex')}` };
  }

  const webhook = http.createServer(
    serve(({ body }) => {
      const review = JSON.parse(body);
      const [token] = review.spec.token.split('~');
      const signers = [name, ...server.aliases].map((known) => whoSigned(token, known, identities));
      const principal = signers.find(Boolean)?.principal;
      const groups = server.access.get(principal);
      return json({ ...review, status: { authenticated: Boolean(groups), user: { username: principal, groups } } });
    }),
  );
  const webhookConfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'eks', cluster: { server: `http://127.0.0.1:${await listen(webhook)}` } }],
    contexts: [{ name: 'eks', context: { cluster: 'eks' } }],
    'current-context': 'eks',
  };
  const [store, peer, port] = [
    `http://127.0.0.1:${await freePort()}`,
    `http://127.0.0.1:${await freePort()}`,
    await freePort(),
  ];
  const key = file(
    'sa.key',
    generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' }),
  );
  const flags = (values) => Object.entries(values).map(([flag, value]) => `--${flag}=${value}`);
  const etcd = start(
    programs.etcd,
    flags({
      'data-dir': join(dir, 'etcd'),
      'listen-client-urls': store,
      'advertise-client-urls': store,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `default=${peer}`,
      'unsafe-no-fsync': true,
    }),
  );
  const apiServer = start(
    programs['kube-apiserver'],
    flags({
      'etcd-servers': store,
      'cert-dir': dir,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': port,
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': '10.96.0.0/16',
      'disable-admission-plugins': 'ServiceAccount',
      'service-account-key-file': key,
      'service-account-signing-key-file': key,
      'service-account-issuer': 'https://kubernetes.default.svc',
      'authorization-mode': 'RBAC',
      'token-auth-file': file('tokens.csv', `${server.adminToken},admin,admin,system:masters\n`),
      'authentication-token-webhook-config-file': file('webhook.json', JSON.stringify(webhookConfig)),
    }),
    // Memory is cheaper than time here.
    { GOGC: '400' },
  );

  const directUrl = `https://127.0.0.1:${port}`;
  const certificateFile = join(dir, 'apiserver.crt');
  const headers = { authorization: `Bearer ${server.adminToken}` };
  await until(
    () => `kube-apiserver: ${apiServer.output.stderr.slice(-2000)}`,
    async () => (await send(`${directUrl}/readyz`, { ca: readFileSync(certificateFile), headers })).status === 200,
  );
  const certificate = readFileSync(certificateFile, 'utf8');
  // The API server closes an idle connection after 90 s. Closing it first loses no request.
  const agent = new https.Agent({ keepAlive: true, timeout: 60_000, ca: certificate });
  const tls = { cert: certificate, key: readFileSync(join(dir, 'apiserver.key')) };

  const relay = https.createServer(
    tls,
    serve(async (request) => {
      const call = {
        method: request.method,
        url: request.url,
        headers: request.headers,
        body: request.body.toString(),
      };
      server.calls.push(call);
      async function forward(url = request.url) {
        const reply = await send(directUrl + url, {
          method: request.method,
          headers: withAccessVersion(request.headers),
          body: request.body,
          agent,
        });
        return server.amend?.(call, reply) ?? reply;
      }
      return (await server.intercept?.(call, forward)) ?? forward();
    }),
  );

  /** A request as the cluster's administrator. A missing object gives nothing. */
  async function admin(method, path, value) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const reply = await send(directUrl + path, {
      method,
      agent,
      headers: { ...headers, 'content-type': type, 'user-agent': 'test-controller' },
      body: value && Buffer.from(JSON.stringify(value)),
    });
    if (reply.status === 404 && method !== 'POST') return undefined;
    if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.status} ${reply.body}`);
    return JSON.parse(reply.body);
  }

  /** The keys of the objects that were written after a revision of etcd, and the revision that it has now. */
  async function keysSince(revision) {
    const [key, range_end] = ['/registry/', '/registry0'].map(btoa);
    const body = Buffer.from(JSON.stringify({ key, range_end, keys_only: true, min_mod_revision: revision + 1 }));
    const { kvs = [], header } = JSON.parse((await send(`${store}/v3/kv/range`, { method: 'POST', body })).body);
    return { keys: kvs.map((entry) => atob(entry.key)), revision: Number(header.revision) };
  }

  async function stop() {
    for (const listener of [relay, webhook]) shut(listener);
    agent.destroy();
    await Promise.all([apiServer.stop(), etcd.stop()]);
  }
  return Object.assign(server, {
    url: `https://127.0.0.1:${await listen(relay)}`,
    directUrl,
    certificate,
    certificateFile,
    tls,
    admin,
    keysSince,
    stop,
  });
}
