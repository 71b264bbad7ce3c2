import { planRemoval, removeCluster } from '../../operator/remove-cluster.js';
import { count } from '../../util/text.js';
import type { CommandDefinition } from '../command.js';
import { YES_FLAG } from '../command.js';
import { confirm, progress } from '../output/terminal.js';

export const clusterRemove: CommandDefinition<{ yes?: boolean }> = {
  usage: 'remove <id>',
  description: "Delete a cluster's parameter and its probes, and show what governs the cluster afterwards.",
  examples: ['cluster remove prod'],
  flags: { yes: YES_FLAG },
  async run({ flags, args: [id = ''], openWardenOrFile }) {
    const warden = await openWardenOrFile();
    const removal = await planRemoval(warden, flags, id);
    const { parameter, successor, afterwards } = removal;
    if (!flags.yes) progress(...afterwards);
    await confirm(`Delete ${parameter}?`, flags);
    const probes = await removeCluster(warden, removal);
    const governedBy = successor && {
      id: successor.id,
      fleet: successor.fleet,
      status: successor.status.mode,
      heal: successor.heal.mode,
      cleanup: successor.cleanup.mode,
    };
    const alsoProbes = probes.length > 0 ? ` and ${count(probes.length, 'probe')}` : '';
    return {
      json: { removed: parameter, probes, governedBy: governedBy ?? null, afterwards },
      lines: [`Removed ${parameter}${alsoProbes}. Its access entry, ClusterRole and journal stay.`, ...afterwards],
    };
  },
};
