import { describePause, resumeCommand } from '../../findings/catalogue/fleet.js';
import { startPause } from '../../operator/pause.js';
import { msg } from '../../util/message.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG, REASON_FLAG } from '../command.js';
import { pauseJson } from '../output/findings.js';
import { parseForFlag, parseReasonFlag } from '../session/flag-values.js';

export const pause: CommandDefinition<{ cluster?: string; for?: string; reason: string }> = {
  usage: 'pause',
  description: 'Stop every write to the clusters and their accounts. The warden goes on observing and paging.',
  examples: ["pause --reason 'restoring etcd'", "pause --cluster prod --for 2h --reason 'migration'"],
  flags: {
    cluster: { ...CLUSTER_FLAG, description: 'one cluster (default: the whole fleet)' },
    for: { usage: '--for <duration>', description: 'how long (default: until resume)' },
    reason: { ...REASON_FLAG, required: true },
  },
  async run({ flags, openWarden }) {
    const reason = parseReasonFlag(flags.reason);
    const duration = flags.for === undefined ? undefined : parseForFlag(flags.for);
    const { pause: paused, others } = await startPause(await openWarden(), flags, { duration, reason });
    return {
      json: { pause: pauseJson(paused) },
      lines: [
        describePause(paused),
        ...others.map((other) => `Also in force: ${describePause(other)}`),
        msg`A run under way stops at its next write. To resume, run: ${resumeCommand(paused)}`,
      ],
    };
  },
};
