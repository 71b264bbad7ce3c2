import { clusterKeyOf } from '../../config/identity.js';
import type { ClusterConfig } from '../../config/model.js';
import type { Finding, ReportedFinding } from '../../findings/model.js';
import { toReported } from '../../findings/model.js';
import { labelOf } from '../../kube/model.js';
import { changesIn } from '../../operator/changes.js';
import {
  ClusterFailure,
  describeClusterFailure,
  describeStoredPlan,
  storedPlanInstead,
  whyNotCurrent,
} from '../../operator/clusters/read-failure.js';
import { parameterFindings, selectJobs } from '../../operator/clusters/select.js';
import { planLive } from '../../operator/live-plan.js';
import { withAccess } from '../../operator/lookup.js';
import { previewCleanup } from '../../operator/preview.js';
import type { ClusterFacts } from '../../reconcilers/cleanup/model.js';
import { withoutExplained } from '../../reconcilers/cleanup/report/duplicates.js';
import type { Proposal } from '../../reconcilers/cleanup/report/proposals.js';
import type { Job, Platform } from '../../reconcilers/run/platform.js';
import { SkippedError } from '../../reconcilers/run/skipped-clusters.js';
import { describeRepair, describeUnrepaired } from '../../reconcilers/status/addresses/report.js';
import { describeRemedy, toStored } from '../../reconcilers/status/healing/remedy.js';
import type { StatusPreview } from '../../reconcilers/status/preview.js';
import { previewStatus } from '../../reconcilers/status/preview.js';
import { readOpenFindings } from '../../store/overview.js';
import { PauseWatch } from '../../store/pauses.js';
import { clusterPartition } from '../../store/table.js';
import { count, shell } from '../../util/text.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG } from '../command.js';
import { findingLines } from '../output/findings.js';
import type { Line } from '../output/terminal.js';
import { progress } from '../output/terminal.js';

/** 2 would be a wrong call. */
const HAS_CHANGES = 3;

interface PlannedChange {
  type: 'repair-status' | 'heal' | 'delete' | 'remove-finalizer';
  object: string;
  detail: string;
  resources?: string[];
}

interface ClusterPlan<F extends Finding = Finding> {
  cluster: string;
  changes: PlannedChange[];
  waiting: { object: string; reason: string }[];
  findings: F[];
  failed: boolean;
  /** Set when the caller could not read the cluster, and this is what the warden stored. */
  storedPlan?: ReturnType<typeof describeStoredPlan>;
}

function addCleanup(
  plan: ClusterPlan,
  proposals: Proposal[],
  { config, sharesTagWith, whyPaused }: Pick<ClusterFacts, 'config' | 'sharesTagWith' | 'whyPaused'>,
): void {
  plan.changes.push(...changesIn(proposals, { mode: config.cleanup.mode, sharesTagWith, whyPaused }));
  for (const { id, step, why } of proposals) if (step === 'wait') plan.waiting.push({ object: id, reason: why });
}

function addStatus(
  plan: ClusterPlan,
  { repairs, remedies, waiting, findings, whyPaused }: StatusPreview,
  { status: { mode }, heal }: ClusterConfig,
): void {
  for (const remedy of heal.mode === 'enforce' ? remedies : [])
    plan.changes.push({ type: 'heal', object: labelOf(remedy.workload), detail: describeRemedy(toStored(remedy)) });
  for (const repair of repairs) {
    if (mode === 'observe' || whyPaused) plan.findings.push(describeUnrepaired(repair, whyPaused));
    else plan.changes.push({ type: 'repair-status', object: labelOf(repair.object), detail: describeRepair(repair) });
  }
  const reason = 'its controller still has time to write the address (repairAfter)';
  for (const ingress of waiting) plan.waiting.push({ object: labelOf(ingress), reason });
  for (const finding of findings) plan.findings.push(finding);
}

/** The last cleanup run's verdicts, and the open findings, which say what status and healing would do. */
async function planFromStored(failure: Finding, platform: Platform, config: ClusterConfig): Promise<ClusterPlan> {
  const stored = await storedPlanInstead(new ClusterFailure(failure), platform, config);
  const plan: ClusterPlan = {
    cluster: config.id,
    changes: [],
    waiting: [],
    findings: await readOpenFindings(platform.table, clusterPartition(clusterKeyOf(config)), platform.clock.now()),
    failed: false,
    storedPlan: describeStoredPlan(stored),
  };
  const { why: whyPaused } = await new PauseWatch(platform, config).refresh();
  addCleanup(plan, stored.proposals, { config, sharesTagWith: stored.sharesTagWith, whyPaused });
  return plan;
}

const enforcing = ({ config, ...job }: Job): Job => ({
  ...job,
  config: {
    ...config,
    status: { ...config.status, mode: 'enforce' },
    heal: { ...config.heal, mode: 'enforce' },
    cleanup: { ...config.cleanup, mode: 'enforce' },
  },
});

async function planCluster(platform: Platform, job: Job): Promise<ClusterPlan<ReportedFinding>> {
  const { config } = job;
  let plan: ClusterPlan = { cluster: config.id, changes: [], waiting: [], findings: [], failed: false };
  progress(`Reading ${config.id}…`);
  try {
    await withAccess(platform, config, async (access) => {
      const preview = config.cleanup.mode === 'off' ? undefined : await previewCleanup(job, access, platform);
      if (preview) {
        const { proposals, findings } = await planLive(preview);
        addCleanup(plan, proposals, preview.input.cluster);
        plan.findings.push(...findings);
        plan.failed = findings.some(({ kind }) => kind === 'run-failed');
      }
      if (config.status.mode !== 'off' && job.origin !== 'record' && !preview?.input.cluster.deleted)
        addStatus(plan, await previewStatus(config, access, platform), config);
      plan.findings = withoutExplained(plan.findings, plan.findings, preview?.input.snapshot.candidates ?? []);
    });
  } catch (error) {
    const failure = describeClusterFailure(error, config);
    if (error instanceof SkippedError) plan.waiting.push({ object: config.id, reason: error.message });
    else
      plan = await planFromStored(failure, platform, config).catch(() => ({
        ...plan,
        failed: true,
        findings: [...plan.findings, failure],
      }));
  }
  return { ...plan, findings: plan.findings.map((finding) => toReported(finding, config.id)) };
}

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
    const clusters: ClusterPlan<ReportedFinding>[] = [];
    for (const job of selected.jobs)
      clusters.push(await planCluster(warden.platform, flags.enforce ? enforcing(job) : job));
    const invalid = parameterFindings(flags, warden);
    const total = (key: 'changes' | 'waiting' | 'findings'): number =>
      clusters.reduce((sum, entry) => sum + entry[key].length, 0);
    // Such a plan cannot show that nothing would change.
    const unsure = (flags.detailedExitcode ? clusters : []).flatMap(({ cluster, storedPlan }) => {
      const why =
        storedPlan && whyNotCurrent({ ...storedPlan, at: Date.parse(storedPlan.at) }, warden.platform.clock.now());
      return why
        ? [
            `The stored plan of ${cluster} is ${why} for --detailed-exitcode. See why its runs fail: ${shell`ingress-warden status --cluster ${cluster}`}`,
          ]
        : [];
    });
    progress(...unsure);
    const failed = invalid.length + unsure.length > 0 || clusters.some((entry) => entry.failed);
    const success = flags.detailedExitcode && total('changes') > 0 ? HAS_CHANGES : 0;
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
