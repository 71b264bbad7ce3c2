// The CLI's commands, each in a process of its own, for a fleet and for one ten times its size.
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import { countBy, groupBy, sortBy, sumBy } from 'es-toolkit';
import { aboutStack, JOURNAL_PREFIX, JournalWriter } from '../../lib/store/journal.js';
import { DAY, HOUR } from '../../lib/util/time.js';
import { aliasTo } from '../sandbox/dns.js';
import { json } from '../sandbox/http.js';
import { CLUSTER_ARN } from '../sandbox/sandbox.js';

const SIZES = [15, 150];
const DELETIONS = 10_000;
const nameOf = (index) => (index === 0 ? 'prod' : `c${index}`);

/** Runs a command and prints its row at once, since a whole benchmark takes minutes. */
async function measure(sandbox, label, line, more = () => ({})) {
  const { aws, kube } = sandbox;
  aws.calls = [];
  kube.server.calls.length = 0;
  const startedAt = performance.now();
  const { code, stdout, stderr } = await sandbox.startCli(line.split(' '), {
    NODE_OPTIONS: '--import ./test/bench/usage.mjs',
  }).ended;
  const row = {
    code,
    ms: Math.round(performance.now() - startedAt),
    ...JSON.parse(stderr.split('\n').at(-1)),
    printedKb: Math.round(stdout.length / 1000),
    calls: { ...countBy(aws.calls, ({ service }) => service), kubernetes: kube.server.calls.length },
    ...more(),
  };
  console.log(`${label}, ${line}: ${JSON.stringify(row)}`);
}

/** Every cluster has a parameter and is in one VPC, which makes all the others its neighbours. Every fifth has a leak. */
export async function fleetCommands(sandbox) {
  const { account, aws, deployment } = sandbox;
  await account.dns.add({ Name: 'www.example.com', ...aliasTo('elsewhere.example.net') });
  aws.invoke = (event) => deployment.invoke('Dispatch', event);
  let clusters = 0;
  for (const size of SIZES) {
    for (; clusters < size; clusters++) {
      const name = nameOf(clusters);
      if (clusters > 0) sandbox.addAlias(name);
      await sandbox.configure({ cleanup: { orphanGrace: '0s' } }, name);
      if (clusters % 5 === 0) await account.stack('shop/web', { clusterTag: name, bare: true });
    }
    const lines = ['doctor', 'scan', 'run', 'plan', 'status', 'cluster list', 'explain shop/web --cluster prod'];
    for (const line of lines) await measure(sandbox, `${size} clusters`, line);
    const [{ id }] = await sandbox.findings();
    await measure(sandbox, `${size} clusters`, `snooze ${id} --for 1h --reason benchmark`);
  }
  return 'done';
}

/** The two entries of a deletion. Its backup has 40 listener rules, in about 15 KB. */
function deletionIn(name, index, at) {
  const journal = new JournalWriter({ id: name, arn: CLUSTER_ARN.replace(/prod$/, name) }, `run-${index}`, {});
  const id = `arn:aws:elasticloadbalancing:eu-west-1:123456789012:loadbalancer/app/web${index}/0123456789abcdef`;
  const Rules = Array.from({ length: 40 }, (_, rule) => ({
    RuleArn: `${id}/rule/${rule}`,
    Conditions: [{ Field: 'host-header', HostHeaderConfig: { Values: [`web${index}-${rule}.example.com`] } }],
    Actions: [{ Type: 'forward', TargetGroupArn: `${id}/targets/${rule}` }],
  }));
  const resource = { id, description: { Type: 'application' }, listeners: [{ Rules }] };
  const entry = {
    subject: aboutStack(`ingress:shop/web${index}`),
    decidedBy: 'the rule',
    resources: [id],
    evidence: [],
  };
  return [
    ...journal.entry({ ...entry, at, event: 'deleting', backup: { version: 2, resources: [resource] } }),
    ...journal.entry({ ...entry, at: at + 1000, event: 'deleted' }),
  ].map(({ put }) => put);
}

/** Answers for the journal in DynamoDB's pages of 1 MB, since the emulator takes minutes over so many items. */
function serveJournal({ aws }, items) {
  const all = sortBy(items, ['pk', 'sk']);
  const partitions = groupBy(all, ({ pk }) => pk);
  let bytesRead = 0;
  function pageOf(matching, { ExclusiveStartKey, Limit }, project = (item) => item) {
    const start = ExclusiveStartKey && unmarshall(ExclusiveStartKey);
    let next = start ? matching.findIndex(({ pk, sk }) => sk === start.sk && pk === start.pk) + 1 : 0;
    const page = [];
    const sizeOf = ({ pk, sk, body = '' }) => pk.length + sk.length + body.length;
    for (let bytes = 0; next < matching.length && bytes < 1e6 && page.length !== Limit; next++)
      bytes += sizeOf(page[page.push(matching[next]) - 1]);
    bytesRead += sumBy(page, sizeOf);
    const { pk, sk } = page.at(-1) ?? {};
    return json({
      Items: page.map((item) => marshall(project(item), { removeUndefinedValues: true })),
      LastEvaluatedKey: next < matching.length ? marshall({ pk, sk }) : undefined,
    });
  }
  aws.intercept = ({ action, params }) => {
    if (action === 'Scan') return pageOf(all, params, ({ pk, sk }) => ({ pk, sk }));
    if (action !== 'Query') return undefined;
    const { ':pk': pk, ':from': from, ':to': to = '~' } = unmarshall(params.ExpressionAttributeValues);
    if (!pk.startsWith(JOURNAL_PREFIX)) return undefined;
    const matching = (partitions[pk] ?? []).filter(({ sk }) => sk >= from && sk <= to);
    return pageOf(params.ScanIndexForward ? matching : matching.reverse(), params);
  };
  return () => {
    const readKb = Math.round(bytesRead / 1000);
    bytesRead = 0;
    return { readKb };
  };
}

/** 10,000 deletions in a year: spread over a fleet of which only `prod` still exists, and then all in that cluster. */
export async function journalCommands(sandbox) {
  const { clock, deployment } = sandbox;
  // The dispatcher has then found that the table has no entry of an earlier release.
  await deployment.dispatch();
  clock.ahead += 2 * HOUR;
  await deployment.dispatch();
  await sandbox.configure({});
  const linesFor = (size) => (size === 1 ? ['history --cluster prod'] : ['report', 'history --limit 20']);
  for (const size of [...SIZES, 1]) {
    const items = Array.from({ length: DELETIONS }, (_, index) =>
      deletionIn(nameOf(index % size), index, Date.now() - Math.round(((index + 1) * 365 * DAY) / DELETIONS)),
    );
    const takeBytesRead = serveJournal(sandbox, items.flat());
    for (const line of linesFor(size)) await measure(sandbox, `${size} journals`, line, takeBytesRead);
  }
  return 'done';
}
