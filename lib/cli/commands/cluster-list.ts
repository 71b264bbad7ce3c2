import { describeProblem } from '../../config/model.js';
import type { CommandDefinition } from '../command.js';
import { table } from '../output/terminal.js';

export const clusterList: CommandDefinition = {
  usage: 'list',
  description: 'List the clusters, with the fleet that enrols each.',
  examples: ['cluster list'],
  flags: {},
  async run({ signIn }) {
    const fleet = await (await signIn()).readFleet();
    const { invalid, unlisted = [] } = fleet;
    const clusters = fleet.clusters.map(({ id, arn, fleet, baseFleet, status, heal, cleanup }) => ({
      id,
      arn,
      fleet,
      baseFleet,
      status: status.mode,
      heal: heal.mode,
      cleanup: cleanup.mode,
      classes: Object.keys(status.classes),
    }));
    const fleets = fleet.rules.map(({ id, match, regions }) => ({ id, match, regions }));
    const rows = clusters.map(({ id, arn, fleet = '', baseFleet, status, heal, cleanup, classes }) => [
      id,
      arn,
      baseFleet ? `${baseFleet} (base)` : fleet,
      status,
      heal,
      cleanup,
      classes.join(','),
    ]);
    return {
      json: { clusters, fleets, invalid, unlisted },
      lines: [
        ...table([['ID', 'CLUSTER', 'FLEET', 'STATUS', 'HEAL', 'CLEANUP', 'CLASSES'], ...rows]),
        ...fleets
          .filter(({ id }) => clusters.every((cluster) => (cluster.fleet ?? cluster.baseFleet) !== id))
          .map(({ id }) => `The fleet ${id} enrols no cluster.`),
        ...invalid.map(({ name, problems }) => `${name} is invalid: ${problems.map(describeProblem).join('; ')}`),
        ...unlisted.map(({ subject, evidence }) => `${subject.name} cannot be listed: ${evidence.join('; ')}`),
      ],
      exitCode: invalid.length + unlisted.length > 0 ? 1 : 0,
    };
  },
};
