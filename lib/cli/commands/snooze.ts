import type { WardenSession } from '../../operator/caller.js';
import { UsageError } from '../../operator/errors.js';
import { endSnooze, startSnooze } from '../../operator/snooze.js';
import type { Snooze } from '../../store/snoozes.js';
import { readSnoozes } from '../../store/snoozes.js';
import { msg, wardenCommand } from '../../util/message.js';
import { iso } from '../../util/time.js';
import type { CommandDefinition, CommandResult } from '../command.js';
import { REASON_FLAG } from '../command.js';
import { table } from '../output/terminal.js';
import { parseForFlag, parseReasonFlag } from '../session/flag-values.js';

interface Flags {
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
    if (id === undefined)
      throw new UsageError(msg`Name the finding by its id. To see the ids, run: ${wardenCommand`status`}`);
    if (flags.end) {
      const reason = flags.reason === undefined ? undefined : parseReasonFlag(flags.reason);
      const ended = await endSnooze(await openWarden(), id, reason);
      return { json: { ended: snoozeJson(ended) }, lines: [`${ended.kind} ${ended.object} is no longer snoozed.`] };
    }
    if (flags.for === undefined) throw new UsageError('A snooze has an end; add --for, such as --for 7d.');
    const terms = { duration: parseForFlag(flags.for), reason: parseReasonFlag(flags.reason) };
    const snoozed = await startSnooze(await openWarden(), id, terms);
    return {
      json: { snooze: snoozeJson(snoozed) },
      lines: [
        `Snoozed ${snoozed.kind} ${snoozed.object} until ${iso(snoozed.until)}. Its alarm follows within two minutes.`,
      ],
    };
  },
};
