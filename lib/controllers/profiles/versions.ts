import type { Container } from '../../kube/workload-model.js';

/** The first and the last version that have a fault. */
type VersionRange = [from: string, to: string];

const isAtLeast = (version: string, other: string): boolean =>
  version.localeCompare(other, 'en', { numeric: true }) >= 0;

/** Returns why a controller must not be restarted: its version may delete its proxies, or cannot be read from its image. */
export function whyVersionIsUnsafe({ image }: Container, deletesProxies: VersionRange[]): string | undefined {
  const version = /:v?(\d+\.\d+\.\d+)(?:[-_][^/@]*)?(?:@|$)/.exec(image)?.[1];
  if (!version)
    return "its image's tag shows no version, and some versions delete their proxies when the leader changes";
  return deletesProxies.some(([from, to]) => isAtLeast(version, from) && isAtLeast(to, version))
    ? `version ${version} can delete its proxies, and so their load balancers, when the leader changes`
    : undefined;
}
