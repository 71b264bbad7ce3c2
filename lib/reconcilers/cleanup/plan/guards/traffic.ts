import { nameInArn } from '../../../../aws/model.js';
import { HOUR } from '../../../../util/time.js';
import { hourlyTraffic, mostLongLivedFlows, readableTraffic, trafficWindowStart } from '../traffic.js';
import { stackGuard } from './guard.js';

export const busy = stackGuard({
  name: 'traffic',
  overridable: true,
  needs: ['traffic'],
  check: ({ candidate, config: { busyAbove }, now }, details) =>
    readableTraffic(details.traffic).flatMap(([id, traffic]) => {
      const hourly = hourlyTraffic(candidate, traffic, now);
      if (hourly <= busyAbove) return [];
      return [`${nameInArn(id)} had ${hourly} requests or flows an hour, above busyAbove (${busyAbove})`];
    }),
});

export const longLivedFlows = stackGuard({
  name: 'long-lived-flows',
  overridable: true,
  needs: ['traffic'],
  check: ({ candidate, now }, details) =>
    readableTraffic(details.traffic).flatMap(([id, traffic]) => {
      const flows = mostLongLivedFlows(traffic, Math.max(trafficWindowStart(candidate, now), now - HOUR));
      return flows > 0 ? [`${nameInArn(id)} had ${flows} long-lived flows in the last hour`] : [];
    }),
});

export const unreadableTraffic = stackGuard({
  name: 'unreadable-traffic',
  overridable: true,
  needs: ['traffic'],
  check: (_, { traffic }) =>
    Object.entries(traffic).flatMap(([id, { unread }]) =>
      unread ? [`the traffic of ${nameInArn(id)} cannot be read: ${unread.why}`] : [],
    ),
});
