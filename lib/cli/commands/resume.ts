import { describePause, resumeCommand } from '../../findings/catalogue/fleet.js';
import { endPauses } from '../../operator/pause.js';
import { msg } from '../../util/message.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG, REASON_FLAG } from '../command.js';
import { pauseJson } from '../output/findings.js';
import { parseReasonFlag } from '../session/flag-values.js';

export const resume: CommandDefinition<{ cluster?: string; reason?: string }> = {
  usage: 'resume',
  description: 'End the pauses of the fleet or of one cluster. Ownerless stacks start their grace again.',
  examples: ['resume', 'resume --cluster prod'],
  flags: {
    cluster: { ...CLUSTER_FLAG, description: "end this cluster's own pauses (default: those of the whole fleet)" },
    reason: REASON_FLAG,
  },
  async run({ flags, openWarden }) {
    const reason = flags.reason === undefined ? undefined : parseReasonFlag(flags.reason);
    const { ended, remaining } = await endPauses(await openWarden(), flags.cluster, reason);
    const none = `${flags.cluster === undefined ? 'The whole fleet' : `Cluster ${flags.cluster}`} has no pause of its own.`;
    return {
      json: {
        resumed: ended[0] ? pauseJson(ended[0]) : null,
        ended: ended.map(pauseJson),
        remaining: remaining.map(pauseJson),
      },
      lines: [
        ...ended.map((pause) => `Ended: ${describePause(pause)}`),
        ended.length > 0 ? 'Resumed.' : none,
        ...remaining.map((other) => msg`Still in force: ${describePause(other)}. To end it: ${resumeCommand(other)}`),
      ],
    };
  },
};
