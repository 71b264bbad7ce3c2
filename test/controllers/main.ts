import { spawnSync } from 'node:child_process';
import { findPrograms } from '../sandbox/programs.js';
import { KONG_GATEWAY_ADDRESS } from './kong-gateway.js';
import { FOLDER_VARIABLE, whatIsMissing } from './programs.js';

// Runs the suite in a network namespace that has only loopback, because some controllers listen on every interface.

function fail(message) {
  console.error(message);
  process.exit(1);
}

const missing = whatIsMissing(process.env[FOLDER_VARIABLE]) ?? findPrograms().missing;
if (missing) fail(missing);

const inOwnNetwork = (script, ...args) =>
  spawnSync('unshare', ['--map-root-user', '--net', 'sh', '-c', script, 'sh', ...args], { stdio: 'inherit' }).status;

const SET_UP = `ip link set lo up && ip address add ${KONG_GATEWAY_ADDRESS}/32 dev lo`;
if (inOwnNetwork(`${SET_UP} && nsenter --version >/dev/null`) !== 0)
  fail(
    'This suite needs Linux with user namespaces, and the programs unshare and nsenter (util-linux) and ip (iproute2).',
  );

const vitest = ['node_modules/.bin/vitest', 'run', '--config', 'test/controllers/vitest.config.ts'];
process.exit(inOwnNetwork(`${SET_UP} && exec "$@"`, ...vitest, ...process.argv.slice(2)) ?? 1);
