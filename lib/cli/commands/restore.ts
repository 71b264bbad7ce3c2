import { UsageError } from '../../operator/errors.js';
import type { RestoreOptions } from '../../operator/restore/from-journal.js';
import { restoreFromJournal } from '../../operator/restore/from-journal.js';
import type { CommandDefinition } from '../command.js';
import { JOURNAL_FLAG, ONE_CLUSTER_FLAG } from '../command.js';
import { jsonLines, progress } from '../output/terminal.js';
import { openSelectedJournals } from '../session/journals.js';

type Flags = RestoreOptions & { journal?: string };

export const restore: CommandDefinition<Flags> = {
  usage: 'restore <stack>',
  description: 'Print a CloudFormation template that re-creates a deleted stack from its backup. Creates nothing.',
  examples: ['restore ingress:shop/web --cluster prod > web.json'],
  flags: {
    cluster: ONE_CLUSTER_FLAG,
    at: {
      usage: '--at <time>',
      description: "the backup's time as history shows it, or its start (default: the latest)",
    },
    targets: { usage: '--no-targets', description: 'leave the target groups empty' },
    ipTargets: { usage: '--ip-targets', description: 'also register IP targets, which other pods may have by now' },
    journal: JOURNAL_FLAG,
  },
  async run(invocation) {
    const {
      flags,
      args: [text = ''],
    } = invocation;
    if (flags.ipTargets && !flags.targets) throw new UsageError('Pass --ip-targets or --no-targets, not both.');
    const { template, notes } = await restoreFromJournal(await openSelectedJournals(invocation), text, flags);
    progress(...notes);
    return { json: template, lines: jsonLines(template), mustBeWhole: true };
  },
};
