import { parseFleet } from '../../config/fleet.js';
import { unknownCluster } from '../../operator/clusters/select.js';
import type { CommandDefinition } from '../command.js';
import { YES_FLAG } from '../command.js';
import { confirm } from '../output/terminal.js';

export const clusterRemove: CommandDefinition<{ yes?: boolean }> = {
  usage: 'remove <id>',
  description: "Delete a cluster's parameter.",
  examples: ['cluster remove prod'],
  flags: { yes: YES_FLAG },
  async run({ flags, args: [id = ''], signIn }) {
    const { parameters, home, changes } = await signIn();
    const existing = await parameters.clusters(flags.prefix);
    const parameter = existing.find((entry) => entry.id === id);
    if (!parameter) throw unknownCluster(flags, parseFleet(existing, home), id);
    await confirm(`Delete ${parameter.name}?`, flags);
    await changes.make(`removed ${parameter.name}`, () => parameters.remove(parameter.name));
    return {
      json: { removed: parameter.name },
      lines: [`Removed ${parameter.name}. Its access entry, ClusterRole and journal stay.`],
    };
  },
};
