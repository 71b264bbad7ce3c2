import type { WardenSession } from '../../operator/caller.js';
import { UsageError } from '../../operator/errors.js';
import { endSnooze, startSnooze } from '../../operator/snooze.js';
import type { Snooze } from '../../store/snoozes.js';
import { readSnoozes } from '../../store/snoozes.js';
import { msg, wardenCommand } from '../../util/message.js';
import { iso } from '../../util/time.js';
import type { CommandDefinition, CommandResult } from '../command.js';
import { CLUSTER_FLAG, REASON_FLAG } from '../command.js';
import { table } from '../output/terminal.js';
import { parseForFlag, parseReasonFlag } from '../session/flag-values.js';

interface Flags {
  cluster?: string;
  for?: string;
  reason?: string;
  end?: boolean;
  list?: boolean;
}

const snoozeJson = ({ at, until, ...snooze }: Snooze): object => ({ ...snooze, at: iso(at), snoozedUntil: iso(until) });

async function listSnoozes({ platform }: WardenSession): Promise<CommandResult> {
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

export const snooze: CommandDefinition<Flags> = {
  usage: 'snooze [id]',
  description:
    'Keep one finding, or a whole cluster, from paging and alarming, for a time. It changes nothing that the warden does.',
  examples: [
    "snooze 3f2a9c81d0e4 --for 7d --reason 'ticket 4711'",
    "snooze --cluster prod --for 2h --reason 'upgrade'",
    'snooze --list',
    'snooze 3f2a9c81d0e4 --end',
  ],
  flags: {
    cluster: { ...CLUSTER_FLAG, description: 'every finding of this cluster, new ones too' },
    for: { usage: '--for <duration>', description: 'how long' },
    reason: REASON_FLAG,
    end: { usage: '--end', description: 'end its snooze now' },
    list: { usage: '--list', description: 'list the snoozes' },
  },
  async run({ flags, args: [given], openWarden }) {
    const id = given?.trim().toLowerCase();
    const { cluster } = flags;
    if (flags.list || (id === undefined && cluster === undefined && flags.for === undefined && !flags.end))
      return listSnoozes(await openWarden());
    if (id !== undefined && cluster !== undefined)
      throw new UsageError('Name a finding or pass --cluster, but not both.');
    const target = cluster === undefined ? id !== undefined && { id } : { ...flags, cluster };
    if (!target)
      throw new UsageError(
        msg`Name the finding by its id, or pass --cluster. To see the ids, run: ${wardenCommand`status`}`,
      );
    if (flags.end) {
      const reason = flags.reason === undefined ? undefined : parseReasonFlag(flags.reason);
      const ended = await endSnooze(await openWarden(), target, reason);
      return {
        json: { ended: snoozeJson(ended) },
        lines: [
          `${cluster === undefined ? `${ended.kind} ${ended.object}` : `Cluster ${cluster}`} is no longer snoozed.`,
        ],
      };
    }
    if (flags.for === undefined) throw new UsageError('A snooze has an end; add --for, such as --for 7d.');
    const terms = { duration: parseForFlag(flags.for), reason: parseReasonFlag(flags.reason) };
    const snoozed = await startSnooze(await openWarden(), target, terms);
    return {
      json: { snooze: snoozeJson(snoozed) },
      lines: [
        `Snoozed ${snoozed.kind} ${snoozed.object} until ${iso(snoozed.until)}. Alarms and pages follow within two minutes.`,
      ],
    };
  },
};
