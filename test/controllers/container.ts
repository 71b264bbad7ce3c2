import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import net from 'node:net';
import { basename, dirname, join } from 'node:path';
import { start } from '../sandbox/processes.js';

/** The state of a listening socket in /proc/net/tcp. */
const LISTENING = '0A';

/** This script runs in a pod's network. It opens a port there, and hands the listening socket to the test's process. */
const OPEN_PORT = `
const server = require('node:net').createServer();
server.listen(Number(process.argv[1]), '127.0.0.1', () => process.send('listening', server, () => process.exit()));
`;

/** A network with only loopback, in which `port` leads to the same port outside. A sleeping process keeps it. */
async function startPodNetwork(port) {
  const script = 'ip link set lo up && "$@" && exec sleep infinity';
  const args = ['--net', 'sh', '-c', script, 'sh', process.execPath, '--eval', OPEN_PORT, port];
  const { child, ended, stop } = start('unshare', args, {}, { stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
  const [, server] = await Promise.race([
    once(child, 'message'),
    ended.then(({ stderr }) => Promise.reject(new Error(`a pod got no network: ${stderr}`))),
  ]);
  server.on('connection', (inside) => {
    const outside = net.connect({ port, host: '127.0.0.1', noDelay: true });
    inside.setNoDelay().on('error', () => outside.destroy());
    outside.on('error', () => inside.destroy());
    inside.pipe(outside).pipe(inside);
  });
  return {
    path: `/proc/${child.pid}/ns/net`,
    isListeningOn: (wanted) =>
      ['tcp', 'tcp6']
        .flatMap((table) => readFileSync(`/proc/${child.pid}/net/${table}`, 'utf8').split('\n'))
        .map((line) => line.trim().split(/\s+/))
        .some(([, local, , state]) => state === LISTENING && Number.parseInt(local.split(':')[1], 16) === wanted),
    stop() {
      server.close();
      return stop();
    },
  };
}

/**
 * Launches a static program that has fixed ports and fixed paths. Its pod gets a network of its own, and the pod's
 * folder as its root, with `files` in it. The pod is Ready while the program listens on `healthPort`.
 */
export async function launchContained({ args, folder, kubeconfig, relay }, { program, files, healthPort }) {
  // The API server names the manager of a write after the program's file.
  const inside = `/${basename(program)}`;
  for (const [path, text] of Object.entries({ ...files, [inside]: '' })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  const network = await startPodNetwork(new URL(relay.url).port);
  return {
    env: { KUBECONFIG: `/${basename(kubeconfig)}`, HOME: '/', TMPDIR: '/' },
    isReady: async () => network.isListeningOn(healthPort),
    onStop: network.stop,
    command: [
      ...['sh', '-c', 'mount --bind "$0" "$1" && shift && exec "$@"', program, join(folder, inside)],
      ...['nsenter', `--net=${network.path}`, `--root=${folder}`, `--wd=${folder}`],
      inside,
      ...args,
    ],
  };
}
