import { uniqBy } from 'es-toolkit';
import type { DnsReader } from '../../../aws/model.js';
import type { ClusterConfig } from '../../../config/model.js';
import { accountOfRole } from '../../../config/parse.js';
import type { FailedRead } from '../../../util/read.js';
import type { ClusterAccess } from '../../run/platform.js';

/** An account whose Route 53 and CloudFront are read for a cluster. */
export interface DnsAccount {
  id: string;
  /** Not set for the warden's own role. */
  roleArn?: string;
  reader: DnsReader;
  /** True for an account that is read through one of `cleanup.dnsRoles`, and so is not the cluster's own. */
  isOther: boolean;
}

/** Returns the cluster's own account, and then those of `cleanup.dnsRoles`. Each account is read with its first role. */
export function dnsAccountsOf(config: ClusterConfig, access: ClusterAccess): DnsAccount[] {
  const others = config.cleanup.dnsRoles.map((roleArn) => ({
    id: accountOfRole(roleArn) ?? roleArn,
    roleArn,
    reader: access.dnsThrough(roleArn),
    isOther: true,
  }));
  const own = { id: config.account, roleArn: config.roleArn, reader: access.cloud, isOther: false };
  return uniqBy([own, ...others], ({ id }) => id);
}

/** Names the account and the role in a failed read of another account. STS's denial looks the same as Route 53's. */
export function inAccount({ id, roleArn, isOther }: DnsAccount, failure: FailedRead): FailedRead {
  if (!isOther) return failure;
  const { what, why, deniedActions } = failure;
  const actions = deniedActions.map((action) => `${action}, as ${roleArn}`);
  return {
    what: `${what} of account ${id}`,
    why,
    deniedActions: actions.length > 0 ? [`sts:AssumeRole on ${roleArn}`, ...actions] : [],
  };
}
