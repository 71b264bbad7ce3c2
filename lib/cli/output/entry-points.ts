import { compact } from 'es-toolkit';
import type { LoadBalancer } from '../../aws/model.js';
import type { Link } from '../../reconcilers/status/entry-points/plan.js';
import type { EntryPointSummary } from '../../reconcilers/status/entry-points/report.js';
import { count } from '../../util/text.js';
import type { Line } from './terminal.js';

const TYPE_NAMES: Record<LoadBalancer['type'], string> = {
  application: 'ALB',
  network: 'NLB',
  gateway: 'GWLB',
  classic: 'Classic load balancer',
};

function describeLoadBalancer({ loadBalancer }: EntryPointSummary): string | undefined {
  if (!loadBalancer?.type) return loadBalancer && 'load balancer not found in this account';
  return `${TYPE_NAMES[loadBalancer.type]}${loadBalancer.state === 'deleted' ? ' deleted' : ''}`;
}

function describeProxy({ proxy }: EntryPointSummary): string | undefined {
  if (!proxy) return undefined;
  const states: Record<typeof proxy.state, string> = {
    serving: `${count(proxy.readyPods, 'pod')} ready`,
    'no-ready-pod': 'no pod ready',
    'scaled-to-zero': 'scaled to zero',
    'service-deleted': 'deleted',
    terminating: 'being deleted',
    unknown: 'no endpoints',
  };
  return `Service ${proxy.service}, ${states[proxy.state]}`;
}

const STATE_STYLES = {
  up: 'green',
  down: 'red',
  failing: 'yellow',
  pending: 'yellow',
  stopped: 'dim',
  unchecked: 'dim',
} as const;

/** A load balancer that is not found may be another account's, but `scan` has no memory with which to tell. */
const isMarked = ({ brokenLink, loadBalancer }: EntryPointSummary, link: Link): boolean =>
  link === brokenLink || (link === 'load-balancer' && loadBalancer?.state === 'not-found');

export const hasMarkedLink = (summary: EntryPointSummary): boolean =>
  isMarked(summary, summary.brokenLink ?? 'load-balancer');

/** One line from the address to the objects behind it, with the broken link marked. */
export function entryPointLine(summary: EntryPointSummary): Line {
  const { address, state, targets, controller, ingresses, gateways } = summary;
  const objects = compact([
    ingresses > 0 && count(ingresses, 'Ingress', 'Ingresses'),
    gateways > 0 && count(gateways, 'Gateway'),
  ]);
  const links: [text: string | undefined, link?: Link][] = [
    [describeLoadBalancer(summary), 'load-balancer'],
    [targets && `${targets.reachable} of ${count(targets.total, 'target')}`, 'targets'],
    [describeProxy(summary), 'proxy'],
    [controller],
    [objects.join(' and ')],
  ];
  return [
    '  ',
    [STATE_STYLES[state], state.padEnd('unchecked'.length)],
    ` ${address}`,
    ...links.flatMap(([text, link]): Extract<Line, unknown[]> => {
      if (!text) return [];
      return [' → ', link && isMarked(summary, link) ? ['red', `✗ ${text}`] : text];
    }),
  ];
}
