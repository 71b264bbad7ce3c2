import { describeProblem } from '../../config/model.js';
import type { CommandDefinition } from '../command.js';
import { table } from '../terminal.js';

export const clusterList: CommandDefinition = {
  usage: 'list',
  description: 'List the cluster parameters.',
  examples: ['cluster list'],
  flags: {},
  async run({ signIn }) {
    const fleet = await (await signIn()).readFleet();
    const { invalid } = fleet;
    const clusters = fleet.clusters.map(({ id, arn, status, cleanup }) => ({
      id,
      arn,
      status: status.mode,
      cleanup: cleanup.mode,
      classes: Object.keys(status.classes),
    }));
    const rows = clusters.map(({ id, arn, status, cleanup, classes }) => [id, arn, status, cleanup, classes.join(',')]);
    return {
      json: { clusters, invalid },
      lines: [
        ...table([['ID', 'CLUSTER', 'STATUS', 'CLEANUP', 'CLASSES'], ...rows]),
        ...invalid.map(({ name, problems }) => `${name} is invalid: ${problems.map(describeProblem).join('; ')}`),
      ],
      exitCode: invalid.length > 0 ? 1 : 0,
    };
  },
};
