import { print } from '../../util/message.js';
import { snoozeCommand } from '../catalogue/advice.js';
import type { WardenPlace } from './news.js';
import { flagsFor } from './news.js';
import type { Page } from './pages.js';

/** The `source` of the events from which EventBridge makes PagerDuty's requests. */
export const PAGE_EVENT_SOURCE = 'ingress-warden';

export const pageEventTypeOf = (prefix: string): string => `Page from ${prefix}`;

/** A request to PagerDuty's Events API v2, less the routing key, which EventBridge adds. */
export function pagerDutyRequest(action: 'trigger' | 'resolve', page: Page, warden: WardenPlace): object {
  const { id, cluster, kind, severity, headline, summary, next } = page;
  const request = { event_action: action, dedup_key: `${warden.account}/${warden.region}${warden.prefix}/${id}` };
  if (action === 'resolve') return request;
  const flags = flagsFor(warden);
  const details = { finding: summary, next: print(next, flags), snooze: print(snoozeCommand(id), flags) };
  return {
    ...request,
    client: 'ingress-warden',
    payload: { summary: headline, source: cluster, severity, class: kind, custom_details: details },
  };
}
