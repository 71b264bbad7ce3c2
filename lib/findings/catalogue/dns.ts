// Words about the DNS that the warden reads, for cleanup's findings and for doctor's.

import { listSome } from '../../util/text.js';

/** The DNS that was searched for pointers to a stack, and the DNS that could not be. */
export interface DnsCoverage {
  /** Not set for a stack that has no load balancer. */
  read?: string[];
  unread: string[];
}

export function describeDnsCoverage({ read, unread }: DnsCoverage): string {
  if (!read) return 'DNS read: none, since the stack has no load balancer';
  return `DNS read: ${listSome(read) || 'none'}. Not read: ${listSome(unread) || 'any other DNS'}`;
}

export const READ_OTHER_DNS =
  "To let the warden read another account's DNS, add a role there to cleanup.dnsRoles. To delete without reading it, set cleanup.ignoreUnreadDns.";
