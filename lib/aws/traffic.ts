import {
  type CloudWatchClient,
  type Dimension,
  type MetricDataQuery,
  type MetricDataResult,
  paginateGetMetricData,
} from '@aws-sdk/client-cloudwatch';
import { unique } from '../util/collections.js';
import { listed } from './client.js';
import type { LoadBalancer, Series, Traffic } from './model.js';

type Source = { namespace: string; dimension: string } & Record<keyof Traffic, string[]>;

const OPEN_FLOWS = 'ActiveFlowCount';

const NETWORK: Source = {
  namespace: 'AWS/NetworkELB',
  dimension: 'LoadBalancer',
  forwarded: ['NewFlowCount'],
  answered: [],
  newFlows: ['NewFlowCount'],
  activeFlows: [OPEN_FLOWS],
};

const SOURCES: Record<LoadBalancer['type'], Source> = {
  application: {
    namespace: 'AWS/ApplicationELB',
    dimension: 'LoadBalancer',
    forwarded: ['RequestCount'],
    answered: ['HTTP_Redirect_Count', 'HTTP_Fixed_Response_Count'],
    newFlows: ['NewConnectionCount'],
    activeFlows: ['ActiveConnectionCount'],
  },
  network: NETWORK,
  gateway: { ...NETWORK, namespace: 'AWS/GatewayELB' },
  classic: {
    namespace: 'AWS/ELB',
    dimension: 'LoadBalancerName',
    forwarded: ['RequestCount'],
    answered: [],
    newFlows: ['EstimatedALBNewConnectionCount'],
    activeFlows: ['EstimatedALBActiveConnectionCount'],
  },
};

/** `zone` counts from 1; 0 is the whole load balancer. */
const queryId = (metric: string, zone = 0): string => `${metric.toLowerCase()}${zone || ''}`;

function queriesFor({ id, type, zones }: LoadBalancer): MetricDataQuery[] {
  const source = SOURCES[type];
  const whole = { Name: source.dimension, Value: id.split(':loadbalancer/')[1] };
  const query = (Id: string, MetricName: string, Dimensions: Dimension[]): MetricDataQuery => ({
    Id,
    MetricStat: {
      Metric: { Namespace: source.namespace, MetricName, Dimensions },
      Period: 60,
      Stat: MetricName === OPEN_FLOWS ? 'Maximum' : 'Sum',
    },
  });
  return unique([...source.forwarded, ...source.answered, ...source.newFlows, ...source.activeFlows]).flatMap(
    (name) => [
      query(queryId(name), name, [whole]),
      ...(name === OPEN_FLOWS ? zones : []).map((Value, index) =>
        query(queryId(name, index + 1), name, [whole, { Name: 'AvailabilityZone', Value }]),
      ),
    ],
  );
}

function seriesIn(results: MetricDataResult[], id: string): Series {
  const parts = results.filter(({ Id }) => Id === id);
  // CloudWatch reports a failed query inside a successful reply, and that must not look like an idle load balancer.
  const status = parts.at(-1)?.StatusCode;
  if (status !== 'Complete') throw new Error(`CloudWatch answered ${status ?? 'nothing'} for ${id}`);
  return parts.flatMap(({ Timestamps = [], Values = [] }) =>
    Timestamps.map((at, index) => ({ at: at.getTime(), value: Values[index] ?? 0 })),
  );
}

/** A maximum is that of one node, while new flows are summed over them all. So the zones' maxima are added up. */
function overAllNodes(whole: Series, zones: Series): Series {
  const minutes = new Map<number, number>();
  for (const { at, value } of zones) minutes.set(at, (minutes.get(at) ?? 0) + value);
  for (const { at, value } of whole) minutes.set(at, Math.max(minutes.get(at) ?? 0, value));
  return [...minutes].map(([at, value]) => ({ at, value }));
}

export async function readTraffic(
  client: CloudWatchClient,
  loadBalancer: LoadBalancer,
  from: number,
  to: number,
): Promise<Traffic> {
  const input = { MetricDataQueries: queriesFor(loadBalancer), StartTime: new Date(from), EndTime: new Date(to) };
  const results = await listed(paginateGetMetricData({ client }, input), 'MetricDataResults');
  const series = (metrics: string[]): Series =>
    metrics.flatMap((name) => {
      const whole = seriesIn(results, queryId(name));
      if (name !== OPEN_FLOWS) return whole;
      return overAllNodes(
        whole,
        loadBalancer.zones.flatMap((_, index) => seriesIn(results, queryId(name, index + 1))),
      );
    });
  const source = SOURCES[loadBalancer.type];
  return {
    forwarded: series(source.forwarded),
    answered: series(source.answered),
    newFlows: series(source.newFlows),
    activeFlows: series(source.activeFlows),
  };
}
