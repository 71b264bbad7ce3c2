import { cloudProviderProfile } from './cloud-provider.js';
import { envoyGateway } from './envoy-gateway.js';
import { haproxy } from './haproxy.js';
import { ingressNginx } from './ingress-nginx.js';
import { kong } from './kong.js';
import { lbc } from './lbc/profile.js';
import { nginxGatewayFabric } from './nginx-gateway-fabric.js';
import { nginxInc } from './nginx-inc.js';
import type { Profile } from './profile.js';
import { traefik } from './traefik.js';

/** Order matters: the first profile that recognises a container wins. */
export const PROFILES: Profile[] = [
  nginxGatewayFabric,
  ingressNginx,
  nginxInc,
  kong,
  traefik,
  haproxy,
  lbc,
  envoyGateway,
  cloudProviderProfile,
];

export const profileWithId = (id: string | undefined): Profile | undefined =>
  PROFILES.find((profile) => profile.id === id);
