import type { JournalEntry } from '../../store/journal.js';
import { readJournal } from '../../store/journal.js';
import { unique } from '../../util/collections.js';
import { openContext, unknownCluster } from '../context.js';
import { jobFromNothing } from '../lookup.js';
import type { Call } from '../options.js';
import type { Line, Result } from '../terminal.js';
import { jsonLines } from '../terminal.js';

const entryLines = ({ at, cluster, event, stack, decidedBy, resources, evidence, snapshot }: JournalEntry): Line[] => [
  [`${at}  ${cluster}  `, ['yellow', event], '  ', ['bold', stack], `  by ${decidedBy}`],
  ...[...resources, ...evidence].map((line) => `    ${line}`),
  ...(snapshot ?? []).flatMap(jsonLines).map((line): Line => [['dim', `      ${line}`]]),
];

export async function history(call: Call): Promise<Result> {
  const context = await openContext(call);
  const id = call.options.cluster;
  const known = [...context.fleet.clusters, ...context.records.map(({ config }) => config)].filter(
    (config) => id === undefined || config.id === id,
  );
  // The journal outlives the parameter and the record, and is then found by the cluster's name or ARN.
  const arns = unique(
    known.length > 0 || id === undefined ? known.map(({ arn }) => arn) : [jobFromNothing(id, context.home).config.arn],
  );
  const entries: JournalEntry[] = [];
  for (const arn of arns) for (const entry of await readJournal(context.platform.table, arn)) entries.push(entry);
  if (id !== undefined && known.length + entries.length === 0) throw unknownCluster(call, context.fleet, id);
  entries.sort((a, b) => a.at.localeCompare(b.at));
  return { json: { entries }, lines: entries.length > 0 ? entries.flatMap(entryLines) : ['The journal is empty.'] };
}
