import pMap from 'p-map';
import { clusterKeyOf } from '../../config/identity.js';
import type { ReportedFinding, TrackedFinding } from '../../findings/model.js';
import type { DeployedWarden } from '../../operator/caller.js';
import { parameterFindings } from '../../operator/clusters/select.js';
import { WrongCall } from '../../operator/errors.js';
import { readPauseFindings, record } from '../../operator/pause.js';
import { jobsOf, PARAMETERS } from '../../runtime/jobs.js';
import { readOpenFindings } from '../../store/overview.js';
import type { Snooze } from '../../store/snoozes.js';
import { deleteSnooze, putSnooze, readSnoozes } from '../../store/snoozes.js';
import { clusterPartition } from '../../store/table.js';
import { iso, systemClock } from '../../util/time.js';
import type { CommandDefinition, CommandResult } from '../command.js';
import { REASON_FLAG } from '../command.js';
import { table } from '../output/terminal.js';
import { lastingIn, reasonIn } from '../session/flag-values.js';

interface Flags {
  for?: string;
  reason?: string;
  end?: boolean;
  list?: boolean;
}

const snoozeJson = ({ at, until, ...snooze }: Snooze): object => ({ ...snooze, at: iso(at), snoozedUntil: iso(until) });

const arnOf = ({ fleet, records }: DeployedWarden, cluster: string): string | undefined =>
  jobsOf(fleet, records).find(({ config }) => config.id === cluster)?.config.arn;

/** An id says nothing of its cluster, so every cluster's findings are read. */
async function findOpen(
  warden: DeployedWarden,
  id: string,
): Promise<Pick<TrackedFinding, 'cluster' | 'kind' | 'object'>> {
  const { fleet, records, platform } = warden;
  const partitions = jobsOf(fleet, records).map(({ config }) => clusterPartition(clusterKeyOf(config)));
  const isIt = (finding: ReportedFinding): boolean => finding.id === id;
  const stored = await pMap(partitions, async (pk) => (await readOpenFindings(platform.table, pk)).filter(isIt), {
    concurrency: 8,
  });
  const ofFleet = [...parameterFindings({ prefix: '' }, warden), ...(await readPauseFindings(warden))];
  const [found] = [...stored.flat(), ...ofFleet.filter(isIt).map((finding) => ({ ...finding, cluster: PARAMETERS }))];
  if (!found) throw new WrongCall(`No open finding has the id ${id}; to see them, run: ingress-warden status`);
  return { cluster: found.cluster, kind: found.kind, object: found.object };
}

async function listSnoozes({ platform }: DeployedWarden): Promise<CommandResult> {
  const snoozes = await readSnoozes(platform.table, platform.clock.now());
  const rows = snoozes.map(({ id, cluster, kind, object, until, by, reason }) => [
    id,
    cluster,
    `${kind} ${object}`,
    iso(until),
    by,
    reason,
  ]);
  return {
    json: { snoozes: snoozes.map(snoozeJson) },
    lines:
      rows.length > 0
        ? table([['ID', 'CLUSTER', 'FINDING', 'UNTIL', 'BY', 'REASON'], ...rows])
        : ['No finding is snoozed.'],
  };
}

async function endSnooze(warden: DeployedWarden, id: string, reason: string | undefined): Promise<CommandResult> {
  const ended = (await readSnoozes(warden.platform.table, warden.platform.clock.now())).find(
    (other) => other.id === id,
  );
  if (!ended)
    throw new WrongCall(`The finding ${id} is not snoozed; to see those that are, run: ingress-warden snooze --list`);
  const { cluster, kind, object } = ended;
  await record(
    warden,
    { cluster, arn: arnOf(warden, cluster) },
    { event: 'unsnoozed', subject: { type: 'finding' as const, name: `${kind} ${object}` }, reason, evidence: [id] },
    [deleteSnooze(id)],
  );
  return { json: { ended: snoozeJson(ended) }, lines: [`${kind} ${object} is no longer snoozed.`] };
}

export const snooze: CommandDefinition<Flags> = {
  usage: 'snooze [id]',
  description: 'Keep one finding from alarming, for a time. It changes nothing that the warden does.',
  examples: ["snooze 3f2a9c81d0e4 --for 7d --reason 'ticket 4711'", 'snooze --list', 'snooze 3f2a9c81d0e4 --end'],
  flags: {
    for: { usage: '--for <duration>', description: 'how long' },
    reason: REASON_FLAG,
    end: { usage: '--end', description: 'end its snooze now' },
    list: { usage: '--list', description: 'list the snoozes' },
  },
  async run({ flags, args: [given], openWarden }) {
    const id = given?.trim().toLowerCase();
    if (flags.list || (id === undefined && flags.for === undefined && !flags.end))
      return listSnoozes(await openWarden());
    if (id === undefined) throw new WrongCall("Name the finding by its id; ingress-warden status shows each one's.");
    if (flags.end)
      return endSnooze(await openWarden(), id, flags.reason === undefined ? undefined : reasonIn(flags.reason));
    if (flags.for === undefined) throw new WrongCall('A snooze has an end; add --for, such as --for 7d.');
    const at = systemClock.now();
    const [until, reason] = [at + lastingIn(flags.for), reasonIn(flags.reason)];

    const warden = await openWarden();
    const snoozed = { id, ...(await findOpen(warden, id)), by: warden.arn, reason, at, until };
    const { cluster, kind, object } = snoozed;
    const entry = {
      event: 'snoozed' as const,
      subject: { type: 'finding' as const, name: `${kind} ${object}` },
      reason,
      evidence: [`${id} until ${iso(until)}`],
    };
    await record(warden, { cluster, arn: arnOf(warden, cluster) }, entry, putSnooze(snoozed));
    return {
      json: { snooze: snoozeJson(snoozed) },
      lines: [`Snoozed ${kind} ${object} until ${iso(until)}. Its alarm follows within two minutes.`],
    };
  },
};
