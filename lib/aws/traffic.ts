import {
  type CloudWatchClient,
  type Dimension,
  type MetricDataQuery,
  type MetricDataResult,
  paginateGetMetricData,
} from '@aws-sdk/client-cloudwatch';
import { parse as parseArn } from '@aws-sdk/util-arn-parser';
import { uniq } from 'es-toolkit';
import { collectPages } from './client.js';
import type { LoadBalancer, Series, Traffic } from './model.js';

/**
 * The CloudWatch metrics behind each series. A series is the sum of its inner lists. The metrics in one inner list may
 * count the same request, so the list contributes only their maximum.
 */
type Source = { namespace: string; dimension: string } & Record<keyof Traffic, string[][]>;

const ACTIVE_FLOWS = 'ActiveFlowCount';

const NETWORK: Source = {
  namespace: 'AWS/NetworkELB',
  dimension: 'LoadBalancer',
  forwarded: [['NewFlowCount']],
  answered: [],
  newFlows: [['NewFlowCount']],
  activeFlows: [[ACTIVE_FLOWS]],
};

const SOURCES: Record<LoadBalancer['type'], Source> = {
  application: {
    namespace: 'AWS/ApplicationELB',
    dimension: 'LoadBalancer',
    // RequestCount leaves out every request for which no target was chosen.
    forwarded: [['RequestCount']],
    answered: [
      ['HTTP_Redirect_Count'],
      ['HTTP_Fixed_Response_Count', 'HTTPCode_ELB_4XX_Count'],
      ['HTTPCode_ELB_5XX_Count', 'HTTPCode_ELB_503_Count'],
    ],
    newFlows: [['NewConnectionCount']],
    activeFlows: [['ActiveConnectionCount']],
  },
  network: NETWORK,
  gateway: { ...NETWORK, namespace: 'AWS/GatewayELB' },
  classic: {
    namespace: 'AWS/ELB',
    dimension: 'LoadBalancerName',
    forwarded: [['RequestCount']],
    answered: [['HTTPCode_ELB_4XX'], ['HTTPCode_ELB_5XX']],
    newFlows: [['EstimatedALBNewConnectionCount']],
    activeFlows: [['EstimatedALBActiveConnectionCount']],
  },
};

/** `zone` counts from 1; 0 is the whole load balancer. */
const queryId = (metric: string, zone = 0): string => `${metric.toLowerCase()}${zone || ''}`;

function queriesFor({ id, type, zones }: LoadBalancer): MetricDataQuery[] {
  const source = SOURCES[type];
  const whole = { Name: source.dimension, Value: parseArn(id).resource.replace('loadbalancer/', '') };
  const query = (Id: string, MetricName: string, Dimensions: Dimension[]): MetricDataQuery => ({
    Id,
    MetricStat: {
      Metric: { Namespace: source.namespace, MetricName, Dimensions },
      Period: 60,
      Stat: MetricName === ACTIVE_FLOWS ? 'Maximum' : 'Sum',
    },
  });
  return uniq([source.forwarded, source.answered, source.newFlows, source.activeFlows].flat(2)).flatMap((name) => [
    query(queryId(name), name, [whole]),
    ...(name === ACTIVE_FLOWS ? zones : []).map((Value, index) =>
      query(queryId(name, index + 1), name, [whole, { Name: 'AvailabilityZone', Value }]),
    ),
  ]);
}

function seriesIn(results: MetricDataResult[], id: string): Series {
  const parts = results.filter(({ Id }) => Id === id);
  // CloudWatch reports a failed query inside a successful response, which must not look like an idle load balancer.
  const status = parts.at(-1)?.StatusCode;
  if (status !== 'Complete') throw new Error(`CloudWatch answered ${status ?? 'nothing'} for ${id}`);
  return parts.flatMap(({ Timestamps = [], Values = [] }) =>
    Timestamps.map((at, index) => ({ at: at.getTime(), value: Values[index] ?? 0 })),
  );
}

/** Merges points that have the same timestamp, leaving one point per minute. */
function combine(points: Series, merge: (a: number, b: number) => number): Series {
  const minutes = new Map<number, number>();
  for (const { at, value } of points) minutes.set(at, merge(minutes.get(at) ?? 0, value));
  return [...minutes].map(([at, value]) => ({ at, value }));
}

const sumOf = (all: Series[]): Series => combine(all.flat(), (a, b) => a + b);
const maximumOf = (all: Series[]): Series => combine(all.flat(), Math.max);

export async function readTraffic(
  client: CloudWatchClient,
  loadBalancer: LoadBalancer,
  from: number,
  to: number,
): Promise<Traffic> {
  const input = { MetricDataQueries: queriesFor(loadBalancer), StartTime: new Date(from), EndTime: new Date(to) };
  const results = await collectPages(paginateGetMetricData({ client }, input), 'MetricDataResults');
  const metric = (name: string): Series => {
    const whole = seriesIn(results, queryId(name));
    if (name !== ACTIVE_FLOWS) return whole;
    // The Maximum statistic covers only one load balancer node, while new flows are summed over all nodes. To make the
    // two comparable, add up each zone's maximum.
    return maximumOf([whole, sumOf(loadBalancer.zones.map((_, index) => seriesIn(results, queryId(name, index + 1))))]);
  };
  const series = (entries: string[][]): Series => sumOf(entries.map((names) => maximumOf(names.map(metric))));
  const source = SOURCES[loadBalancer.type];
  return {
    forwarded: series(source.forwarded),
    answered: series(source.answered),
    newFlows: series(source.newFlows),
    activeFlows: series(source.activeFlows),
  };
}
