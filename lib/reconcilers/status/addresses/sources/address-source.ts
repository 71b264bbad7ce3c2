import { isIP } from 'node:net';
import { uniq, xor } from 'es-toolkit';
import type { ClassConfig } from '../../../../config/schema.js';
import type { Address, Service } from '../../../../kube/model.js';
import { namesIn } from '../../../../kube/model.js';

/** Where the addresses of some Ingresses come from. */
export interface AddressSource {
  /** What the warden writes. Empty when the source gives no address that is safe to write. */
  addresses: Address[];
  /** Each set of names that a healthy controller could have written. */
  accepted: string[][];
  /** For a NodePort Service, Traefik writes the nodes' own IPs with these ports. */
  nodePorts: number[];
}

export const toAddress = (name: string): Address =>
  isIP(name) ? { ip: name } : { hostname: name.toLowerCase().replace(/\.$/, '') };

/** Controllers disagree about what a Service publishes; see docs/status.md. */
function variantsOf({ type, statusAddresses, externalIps, clusterIps, externalName }: Service): string[][] {
  if (type === 'ExternalName') return [namesIn([{ hostname: externalName }])];
  if (type === 'LoadBalancer') {
    const both = namesIn(statusAddresses);
    const ipElseHostname = namesIn(statusAddresses.map(({ ip, hostname }) => (ip ? { ip } : { hostname })));
    return [both, [...both, ...externalIps], [...ipElseHostname, ...externalIps]];
  }
  const clusterIp = clusterIps.slice(0, 1);
  return [externalIps, clusterIp, clusterIps, [...clusterIp, ...externalIps]];
}

/**
 * Returns the names under which a Service is reached from outside. The cluster IP is left out, because publishing it to
 * DNS would be a guess.
 */
export function publicNamesOf({ type, statusAddresses, externalIps, externalName }: Service): string[] {
  if (type === 'ExternalName') return namesIn([{ hostname: externalName }]);
  return uniq([...(type === 'LoadBalancer' ? namesIn(statusAddresses) : []), ...externalIps]);
}

/**
 * Fixed addresses win over the Service, as they do in the controllers that take both.
 * A terminating Service's address is never written: it is about to stop working, and writing it would keep the
 * Service's load balancer from being cleaned up.
 */
export function classSource({ addresses }: ClassConfig, service: Service | undefined): AddressSource {
  return {
    addresses: uniq(addresses ?? (service && !service.terminatingSince ? publicNamesOf(service) : [])).map(toAddress),
    accepted: [...(addresses ? [addresses] : []), ...(service ? variantsOf(service) : [])],
    nodePorts: service?.type === 'NodePort' ? service.nodePorts : [],
  };
}

/** True when a status matches its source. Differences in order, letter case or ports are not drift. */
export function isRight(status: Address[], { accepted, nodePorts }: AddressSource): boolean {
  const names = namesIn(status);
  if (names.length === 0) return false;
  const isNode = ({ ip, ports = [] }: Address): boolean =>
    Boolean(ip) && ports.length > 0 && ports.every(({ port }) => nodePorts.includes(port));
  return accepted.some((variant) => xor(names, variant).length === 0) || status.every(isNode);
}
