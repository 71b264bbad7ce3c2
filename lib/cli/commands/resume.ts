import { partition } from 'es-toolkit';
import { pauseJson, readPausesInForce, record } from '../../operator/pause.js';
import { describePause, pauseSubject, putPause, resumeCommand } from '../../store/pauses.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG, REASON_FLAG } from '../command.js';
import { reasonIn } from '../session/flag-values.js';

export const resume: CommandDefinition<{ cluster?: string; reason?: string }> = {
  usage: 'resume',
  description: 'End the pauses of the fleet or of one cluster. Ownerless stacks start their grace again.',
  examples: ['resume', 'resume --cluster prod'],
  flags: {
    cluster: { ...CLUSTER_FLAG, description: "end this cluster's own pauses (default: those of the whole fleet)" },
    reason: REASON_FLAG,
  },
  async run({ flags, openWarden }) {
    const reason = flags.reason === undefined ? undefined : reasonIn(flags.reason);
    const warden = await openWarden();
    const { platform } = warden;
    const pauses = await readPausesInForce(warden, flags.cluster);
    const [ended, remaining] = partition(pauses, ({ cluster }) => cluster === flags.cluster);
    for (const pause of ended) {
      const entry = {
        event: 'resumed' as const,
        subject: pauseSubject(pause),
        reason,
        evidence: [describePause(pause)],
      };
      await record(warden, pause, entry, putPause({ ...pause, until: platform.clock.now() }));
    }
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
        ...remaining.map((other) => `Still in force: ${describePause(other)}. To end it: ${resumeCommand(other)}`),
      ],
    };
  },
};
