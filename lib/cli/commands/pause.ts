import { clusterKeyOf } from '../../config/identity.js';
import type { DeployedWarden } from '../../operator/caller.js';
import { namedCluster } from '../../operator/clusters/incarnation.js';
import { pauseJson, readPausesInForce, record } from '../../operator/pause.js';
import type { Pause } from '../../store/pauses.js';
import { describePause, pauseSubject, putPause, resumeCommand } from '../../store/pauses.js';
import { iso } from '../../util/time.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG, REASON_FLAG } from '../command.js';
import type { CommonFlags } from '../session/common-flags.js';
import { lastingIn, reasonIn } from '../session/flag-values.js';

/** A cluster must be pausable in a hurry, even one whose parameter is gone and that is swept from its record. */
function targetOf(flags: CommonFlags & { cluster?: string }, warden: DeployedWarden): Pick<Pause, 'cluster' | 'arn'> {
  if (flags.cluster === undefined) return {};
  const { config } = namedCluster(flags, warden);
  return { cluster: config.id, arn: clusterKeyOf(config) };
}

export const pause: CommandDefinition<{ cluster?: string; for?: string; reason: string }> = {
  usage: 'pause',
  description: 'Stop every write to the clusters and their accounts. The warden goes on observing.',
  examples: ["pause --reason 'restoring etcd'", "pause --cluster prod --for 2h --reason 'migration'"],
  flags: {
    cluster: { ...CLUSTER_FLAG, description: 'one cluster (default: the whole fleet)' },
    for: { usage: '--for <duration>', description: 'how long (default: until resume)' },
    reason: { ...REASON_FLAG, required: true },
  },
  async run({ flags, openWarden }) {
    const reason = reasonIn(flags.reason);
    const duration = flags.for === undefined ? undefined : lastingIn(flags.for);
    const warden = await openWarden();
    const at = warden.platform.clock.now();
    const until = duration && at + duration;
    const paused = { ...targetOf(flags, warden), key: warden.platform.newRunId(), by: warden.arn, reason, at, until };
    const entry = {
      event: 'paused' as const,
      subject: pauseSubject(paused),
      reason,
      evidence: [`until ${until ? iso(until) : 'it is resumed'}`],
    };
    const others = await readPausesInForce(warden, paused.cluster);
    await record(warden, paused, entry, putPause(paused));
    return {
      json: { pause: pauseJson(paused) },
      lines: [
        describePause(paused),
        ...others.map((other) => `Also in force: ${describePause(other)}`),
        `A run under way stops at its next write. To go on: ${resumeCommand(paused)}`,
      ],
    };
  },
};
