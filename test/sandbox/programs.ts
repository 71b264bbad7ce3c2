import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

const NEEDED = ['kube-apiserver', 'kube-controller-manager', 'etcd', 'moto_server', 'traefik', 'aws-iam-authenticator'];
const PACKAGES = [
  'kubernetes-server=1.34',
  'etcd',
  'moto=5.1',
  'flask',
  'flask-cors',
  'traefik',
  'aws-iam-authenticator',
];

/** The programs that only single scenarios need, each with its file and its conda-forge package. */
const TOOLS = {
  helm: { file: 'helm', from: 'kubernetes-helm' },
  // The last kube-controller-manager on conda-forge that has the AWS cloud provider built in.
  'cloud-provider': { file: 'kube-controller-manager', from: 'kubernetes-server=1.25' },
  aws: { file: 'aws', from: 'awscli', anyVersion: true },
  kubectl: { file: 'kubectl', from: 'kubernetes-client', anyVersion: true },
};

/** Outside the checkout, so that every clone shares it. */
export const cacheOf = (name) => join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'ingress-warden', name);

const folders = [join(cacheOf('programs'), 'bin'), ...(process.env.PATH ?? '').split(delimiter)];
const find = (name) => folders.map((folder) => join(folder, name)).find(existsSync);

export function install(prefix, packages) {
  const installer = ['micromamba', 'mamba', 'conda'].map(find).find(Boolean);
  if (!installer) return;
  console.error(`Installing ${packages.join(', ')} from conda-forge into ${prefix}…`);
  rmSync(prefix, { recursive: true, force: true });
  spawnSync(installer, ['create', '-q', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages], {
    stdio: ['ignore', 2, 2],
    timeout: 420_000,
  });
}

/** Looks in the cache, which has known versions, and then on PATH. If one is missing, it fills the cache from conda-forge. */
export function findPrograms() {
  const lacking = () => NEEDED.filter((name) => !find(name));
  if (lacking().length > 0) install(cacheOf('programs'), PACKAGES);
  if (lacking().length > 0)
    return {
      missing: `The sandbox needs ${lacking().join(', ')}. Put them on PATH, or install micromamba, mamba or conda and run this again.`,
    };
  return { programs: Object.fromEntries(NEEDED.map((name) => [name, find(name)])) };
}

/** The path of each tool, by its name. A tool that is missing and cannot be installed has none. */
export function findTools() {
  const pathOf = ([name, { file, from, anyVersion }]) => {
    const cached = join(cacheOf(name), 'bin', file);
    const locate = () => (existsSync(cached) ? cached : anyVersion && find(file));
    if (!locate()) install(cacheOf(name), [from]);
    return [name, locate() || undefined];
  };
  return Object.fromEntries(Object.entries(TOOLS).map(pathOf));
}
