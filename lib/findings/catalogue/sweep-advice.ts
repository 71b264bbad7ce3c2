// The next steps after a sweep. A standalone sweep has no warden behind it, so its advice names no approval or setting.

import { KEEP_TAG } from '../../aws/tags.js';

export const SWEEP_AGAIN = 'The stack changed after the sweep had shown it. Run the sweep again.';

export const FIX_CONTROLLER = 'Fix the controller, which then finishes the deletion, and run the sweep again.';

interface HeldFacts {
  holds: { denied?: true }[];
  /** Not set for a leaving member of an Ingress group. */
  resources?: string[];
  isHeldByDnsElsewhere?: boolean;
  isHeldOnlyByRecentTraffic?: boolean;
}

export function nextStepWhenHeldStandalone(facts: HeldFacts): string {
  if (facts.holds.some(({ denied }) => denied))
    return 'Run the sweep again with credentials that may make the read that AWS denied.';
  if (facts.isHeldByDnsElsewhere)
    return "To read another account's DNS, run the sweep again with --dns-role. To delete without reading it, pass --ignore-unread-dns.";
  if (facts.isHeldOnlyByRecentTraffic)
    return 'Stop any traffic that still arrives. Then run the sweep again, after the time in the evidence or with a --timeout that reaches it.';
  return facts.resources
    ? 'A standalone sweep cannot override this. Remove the protection, tag or use that the evidence names, and run the sweep again.'
    : FIX_CONTROLLER;
}

export function nextStepWhenKept({ heldVpc }: { heldVpc?: string }): string {
  const consequence = heldVpc ? ` AWS cannot delete ${heldVpc} while the stack is in it.` : '';
  return `A sweep never deletes a kept stack.${consequence} To delete the stack, remove the tag ${KEEP_TAG} from its resources, and run the sweep again.`;
}
