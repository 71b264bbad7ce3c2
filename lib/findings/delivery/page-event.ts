import { print } from '../../util/message.js';
import { snoozeCommand } from '../catalogue/advice.js';
import type { Incident } from './incidents.js';
import type { WardenPlace } from './news.js';
import { flagsFor } from './news.js';

/** The `source` of the page events on EventBridge. */
export const PAGE_EVENT_SOURCE = 'ingress-warden';

export const pageEventTypeOf = (prefix: string): string => `Page from ${prefix}`;

/** The address of the dashboard has a fragment already, and its runbook has no anchors. */
const runbookEntryOf = (url: string, kind: string): string => (url.includes('#') ? url : `${url}#${kind}`);

/**
 * Returns the `detail` of an incident's event; see docs/alarms.md. The detail is a request to PagerDuty's Events API
 * v2, less the routing key, which EventBridge adds.
 */
export function pageEventOf(incident: Incident, warden: WardenPlace, runbookUrl: string): object {
  const { key, id, kind, severity, impact, headline, summary, evidence, next, closedAt } = incident;
  const { cluster, account, region, tags, clusters } = incident;
  const flags = flagsFor(warden);
  const runbook = runbookEntryOf(runbookUrl, kind);
  const details = {
    finding: summary,
    evidence: evidence.map((line) => print(line, flags)),
    next: print(next, flags),
    // A snooze of one finding would not silence the other clusters, and a test page has no finding.
    snooze: clusters || kind === 'test-page' ? undefined : print(snoozeCommand(id), flags),
    ...{ runbook, id, impact, account, region, tags, clusters },
  };
  return {
    event_action: closedAt === undefined ? 'trigger' : 'resolve',
    dedup_key: `${warden.account}/${warden.region}${warden.prefix}/${key}`,
    client: 'ingress-warden',
    links: [{ href: runbook, text: `Runbook: ${kind}` }],
    payload: { summary: headline, source: cluster, severity, class: kind, custom_details: details },
  };
}
