// A command that looks at many clusters asks the same questions for each: which other clusters there are, and what DNS
// says. Its dry runs share the answers. A shared answer may be minutes old, so these clients have no writer.

import type { CloudReader, DnsReader } from '../../aws/model.js';
import type { ClusterConfig } from '../../config/model.js';
import { withClosedGates } from './dry-run.js';
import type { ClusterAccess, ClusterConnector, ShareRead } from './platform.js';

/** Makes each read once. A failed read gets a second try, so that one throttled call does not fail every cluster. */
function readsByKey(): ShareRead {
  const reads = new Map<string, Promise<unknown>>();
  const failedOnce = new Set<string>();
  return <T>(key: string, read: () => Promise<T>): Promise<T> => {
    const reading =
      reads.get(key) ??
      read().catch((error: unknown) => {
        if (!failedOnce.has(key)) reads.delete(key);
        failedOnce.add(key);
        throw error;
      });
    reads.set(key, reading);
    return reading as Promise<T>;
  };
}

/** Route 53 and CloudFront are global, so every region shares them. Another role may be allowed to read less. */
const sharedDns = (share: ShareRead, reader: DnsReader, role = 'caller'): DnsReader => ({
  hostedZones: () => share(`${role} zones`, () => reader.hostedZones()),
  dnsRecords: (zoneId, name) => share(`${role} records ${zoneId} ${name}`, () => reader.dnsRecords(zoneId, name)),
  cloudFrontOrigins: () => share(`${role} origins`, () => reader.cloudFrontOrigins()),
});

/**
 * ELB's lists are not shared: an Ingress that got its load balancer since the list was read would seem to publish a
 * dead address. The tagging API lags anyway, and its readers allow for that.
 */
function sharedCloud(share: ShareRead, cloud: CloudReader, { roleArn, region }: ClusterConfig): CloudReader {
  const place = `${roleArn} ${region}`;
  return {
    ...cloud,
    ...sharedDns(share, cloud, roleArn),
    cluster: (name) => share(`${place} cluster ${name}`, () => cloud.cluster(name)),
    clusterNames: () => share(`${place} clusters`, () => cloud.clusterNames()),
    tagIndex: (only) => share(`${place} tags ${only}`, () => cloud.tagIndex(only)),
  };
}

/** Returns a connector for the dry runs of one command. */
export function withSharedReads<Access extends ClusterAccess>(
  connector: ClusterConnector<Access>,
): ClusterConnector<Access> {
  const share = readsByKey();
  return {
    ...connector,
    access(config, deadline) {
      const access = connector.access(config, deadline);
      const cloud = sharedCloud(share, access.cloud, config);
      return {
        ...access,
        ...withClosedGates(access),
        shareRead: share,
        // A run describes its own cluster afresh, since that may have been deleted while the command read the others.
        cloud: { ...cloud, cluster: (name) => (name === config.name ? access.cloud : cloud).cluster(name) },
        dnsThrough: (roleArn) => sharedDns(share, access.dnsThrough(roleArn), roleArn),
        neighbour(other) {
          const neighbour = access.neighbour(other);
          return { ...neighbour, cloud: sharedCloud(share, neighbour.cloud, other) };
        },
      };
    },
  };
}
