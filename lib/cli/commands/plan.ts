import type { ReportedFinding } from '../../findings/model.js';
import { callersFlags } from '../../operator/caller.js';
import { whyNotCurrent } from '../../operator/clusters/read-failure.js';
import { parameterFindings, selectJobs } from '../../operator/clusters/select.js';
import type { ClusterPlan } from '../../operator/plan.js';
import { enforcing, planClusters } from '../../operator/plan.js';
import type { PlannedChange } from '../../reconcilers/run/dry-run.js';
import { msg, print, wardenCommand } from '../../util/message.js';
import { count } from '../../util/text.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG } from '../command.js';
import { findingLines } from '../output/findings.js';
import type { Line } from '../output/terminal.js';
import { progress } from '../output/terminal.js';

/** Exit code of --detailed-exitcode when there are changes. Terraform uses 2, which here means a usage error. */
const EXIT_HAS_CHANGES = 3;

const changeLine = ({ type, object, detail }: PlannedChange): Line => [
  '  ',
  type === 'repair-status' ? ['green', `~ ${type}`] : ['red', `- ${type}`],
  `  ${object}  `,
  ['dim', detail],
];

const planLines = ({ cluster, changes, waiting, findings }: ClusterPlan<ReportedFinding>): Line[] => [
  [['bold', cluster]],
  ...changes.map(changeLine),
  ...waiting.map(({ object, reason }) => `  … waiting  ${object}: ${reason}`),
  ...findings.flatMap(findingLines),
  '',
];

export const plan: CommandDefinition<{ cluster?: string; detailedExitcode?: boolean; enforce?: boolean }> = {
  usage: 'plan',
  description: 'Show what the next run would do and what it holds back.',
  examples: ['plan', 'plan --enforce', 'plan --cluster prod --detailed-exitcode'],
  flags: {
    cluster: CLUSTER_FLAG,
    detailedExitcode: { usage: '--detailed-exitcode', description: 'exit with 3 when the run would change something' },
    enforce: { usage: '--enforce', description: 'plan as if every mode were enforce' },
  },
  async run({ flags, openWarden }) {
    const warden = await openWarden();
    const selected = selectJobs(flags, warden);
    const clusters = await planClusters(warden, flags.enforce ? selected.jobs.map(enforcing) : selected.jobs);
    const invalid = parameterFindings(flags, warden);
    const total = (key: 'changes' | 'waiting' | 'findings'): number =>
      clusters.reduce((sum, entry) => sum + entry[key].length, 0);
    // A stored plan that is stale or incomplete cannot prove that nothing would change.
    const stalePlanErrors = (flags.detailedExitcode ? clusters : []).flatMap(({ cluster, storedPlan }) => {
      const why =
        storedPlan && whyNotCurrent({ ...storedPlan, at: Date.parse(storedPlan.at) }, warden.platform.clock.now());
      return why
        ? [
            msg`The stored plan of ${cluster} is ${why} for --detailed-exitcode. See why its runs fail: ${wardenCommand`status --cluster ${cluster}`}`,
          ]
        : [];
    });
    progress(...stalePlanErrors.map((line) => print(line, callersFlags(flags))));
    const failed = invalid.length + stalePlanErrors.length > 0 || clusters.some((entry) => entry.failed);
    const success = flags.detailedExitcode && total('changes') > 0 ? EXIT_HAS_CHANGES : 0;
    return {
      json: { clusters, invalid },
      lines: [
        ...clusters.flatMap(planLines),
        ...invalid.flatMap(findingLines),
        `Plan: ${count(total('changes'), 'change')}, ${total('waiting')} waiting, ${count(total('findings'), 'finding')}.`,
      ],
      exitCode: failed ? 1 : success,
    };
  },
};
