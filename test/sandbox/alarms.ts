import { runInNewContext } from 'node:vm';
import { difference, isEqual, partition, uniqBy } from 'es-toolkit';

const MINUTE = 60_000;

/** The datapoints in the lines that the bundles printed, read as CloudWatch reads the embedded metric format. */
const emfPoints = (lines) =>
  lines.flatMap((line) =>
    (line._aws?.CloudWatchMetrics ?? []).flatMap(({ Namespace, Dimensions, Metrics }) =>
      Dimensions.flatMap((names) =>
        Metrics.map(({ Name }) => ({
          Namespace,
          MetricName: Name,
          Dimensions: names.map((name) => ({ Name: name, Value: line[name] })),
          at: line._aws.Timestamp,
          value: line[Name],
        })),
      ),
    ),
  );

const keyOf = ({ Namespace, MetricName, Dimensions }) =>
  JSON.stringify([Namespace, MetricName, Dimensions.map(({ Name, Value }) => [Name, Value])]);

const sum = (values) => values.reduce((a, b) => a + b, 0);

/** The statistic of one period, counted back from the minute that holds `now`. */
function valueIn(points, { Metric, Stat, Period }, now, back) {
  const periodOf = ({ at }) => Math.floor((Math.floor(now / MINUTE) - Math.floor(at / MINUTE)) / (Period / 60));
  const values = points
    .filter((point) => keyOf(point) === keyOf(Metric) && periodOf(point) === back)
    .map(({ value }) => value);
  return values.length > 0 ? { Sum: sum(values), Maximum: Math.max(...values) }[Stat] : undefined;
}

/** The template's metric math also reads as JavaScript. */
function expressionIn(points, queries, now, back) {
  const inputs = queries
    .filter(({ MetricStat }) => MetricStat)
    .map(({ Id, MetricStat }) => [Id, valueIn(points, MetricStat, now, back)]);
  const { Expression } = queries.find((query) => query.Expression);
  const filled = /^FILL\(\w+, (\d+)\)$/.exec(Expression);
  if (filled) return inputs[0][1] ?? Number(filled[1]);
  if (inputs.every(([, value]) => value === undefined)) return undefined;
  return runInNewContext(Expression, {
    ...Object.fromEntries(inputs.map(([id, value = 0]) => [id, value])),
    SUM: sum,
    MAX: (values) => Math.max(...values),
    IF: (condition, ifSo, otherwise) => (condition ? ifSo : otherwise),
  });
}

function isFiring(alarm, points, now, wasFiring) {
  const breaches = Array.from({ length: alarm.EvaluationPeriods }, (_, back) => {
    const value = alarm.Metrics
      ? expressionIn(points, alarm.Metrics, now, back)
      : valueIn(points, { Metric: alarm, Stat: alarm.Statistic, Period: alarm.Period }, now, back);
    if (value === undefined) return { breaching: true, notBreaching: false, ignore: wasFiring }[alarm.TreatMissingData];
    return { LessThanThreshold: value < alarm.Threshold, GreaterThanOrEqualToThreshold: value >= alarm.Threshold }[
      alarm.ComparisonOperator
    ];
  });
  return breaches.filter(Boolean).length >= (alarm.DatapointsToAlarm ?? alarm.EvaluationPeriods);
}

/** The contributors of a Metrics Insights alarm that are in ALARM, each as the values that it is grouped by. */
function contributorsOf({ Metrics: [{ Expression, Period }], ...alarm }, points, now) {
  const [, MetricName, schema, filterKey, filterValue, groups] =
    /^SELECT MAX\("(\w+)"\) FROM SCHEMA\((.*)\) WHERE "(\w+)" = '(.*)' GROUP BY (.*) ORDER BY MAX\(\) DESC$/.exec(
      Expression,
    );
  const [[Namespace, ...keys], groupKeys] = [schema, groups].map((list) => JSON.parse(`[${list}]`));
  const dimensionOf = ({ Dimensions }, key) => Dimensions.find(({ Name }) => Name === key).Value;
  const matching = points.filter(
    (point) =>
      point.Namespace === Namespace &&
      point.MetricName === MetricName &&
      isEqual(point.Dimensions.map(({ Name }) => Name).sort(), keys.toSorted()) &&
      dimensionOf(point, filterKey) === filterValue,
  );
  return uniqBy(matching, keyOf)
    .filter((series) => isFiring({ ...alarm, ...series, Statistic: 'Maximum', Period }, matching, now))
    .map((series) => groupKeys.map((key) => dimensionOf(series, key)).join(' '));
}

const topicOf = (arn) => /Warden\w*Topic/.exec(arn)[0];

/** The template's alarms, evaluated as CloudWatch documents it, on what the bundles print. */
export class Alarms {
  red = [];
  /** What their actions sent, such as `Silent ALARM to WardenTopic`. */
  sent = [];

  /** The contributors of `Pages` that are in ALARM, and what they sent, such as `ALARM prod no-leader 3f2a9c81d0e4`. */
  contributors = [];
  paged = [];

  constructor(sandbox) {
    this.sandbox = sandbox;
  }

  /** The names of those that are firing, `Pages` aside. `more` are datapoints that AWS itself would make. */
  now(more = []) {
    const { deployment, clock } = this.sandbox;
    const points = [...emfPoints(deployment.printed), ...more];
    const [[pages], others] = partition(deployment.resolved('AWS::CloudWatch::Alarm'), ({ id }) =>
      id.startsWith('WardenPages'),
    );
    const contributors = contributorsOf(pages, points, clock.now());
    this.paged.push(
      ...difference(contributors, this.contributors).map((one) => `ALARM ${one}`),
      ...difference(this.contributors, contributors).map((one) => `OK ${one}`),
    );
    this.contributors = contributors;
    this.red = others.flatMap((alarm) => {
      const name = /^Warden(\w+)Alarm/.exec(alarm.id)[1];
      const was = this.red.includes(name);
      const is = isFiring(alarm, points, clock.now(), was);
      const topics = is === was ? [] : alarm[is ? 'AlarmActions' : 'OKActions'];
      this.sent.push(...topics.map((arn) => `${name} ${is ? 'ALARM' : 'OK'} to ${topicOf(arn)}`));
      return is ? [name] : [];
    });
    return this.red;
  }

  /** Those that fired at any time during so many ticks. */
  async firedIn(ticks) {
    const fired = new Set();
    for (let tick = 0; tick < ticks; tick++) {
      await this.sandbox.tick();
      for (const name of this.now()) fired.add(name);
    }
    return [...fired].sort();
  }
}
