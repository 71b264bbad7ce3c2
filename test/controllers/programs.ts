import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const FOLDER_VARIABLE = 'INGRESS_WARDEN_CONTROLLERS';

/** What each subfolder must hold. CONTRIBUTING.md says where their makers publish these files. */
const LAYOUT = {
  'lbc-3.5.0': ['controller', 'crds'],
  'lbc-2.8.3': ['controller', 'crds'],
  'gateway-api-1.6.0': ['crds'],
  'nginx-inc-3.3.0': [
    'nginx-ingress',
    'nginx.tmpl',
    'nginx.ingress.tmpl',
    'nginx.virtualserver.tmpl',
    'nginx.transportserver.tmpl',
  ],
  'kong-3.2.0': ['manager', 'crds'],
  'ingress-nginx-1.15.1': ['nginx-ingress-controller', 'nginx.tmpl'],
  'envoy-gateway-1.9.0': ['envoy-gateway', 'crds'],
  'nginx-gateway-fabric-2.6.7': ['gateway', 'crds'],
};

export const pathOf = (...parts) => resolve(process.env[FOLDER_VARIABLE], ...parts);

/** Says what the folder of controllers lacks. Undefined if it is complete. */
export function whatIsMissing(folder) {
  const needed = Object.entries(LAYOUT).flatMap(([name, files]) => files.map((file) => join(name, file)));
  const missing = needed.filter((path) => !folder || !existsSync(join(folder, path)));
  if (missing.length === 0) return undefined;
  return [
    folder ? `${folder} lacks:` : `Set ${FOLDER_VARIABLE} to a folder that has:`,
    ...missing.map((path) => `  ${path}`),
    'CONTRIBUTING.md says where to get them.',
  ].join('\n');
}
