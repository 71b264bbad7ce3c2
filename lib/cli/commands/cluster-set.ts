import { powersOf } from '../../access/rbac.js';
import { ConfigError, describeProblem, ID_PATTERN } from '../../config/model.js';
import { parseParameter } from '../../config/parse.js';
import { risksOf } from '../../config/risks.js';
import { clusterParameter } from '../../config/schema.js';
import { CommandError, UsageError } from '../../operator/errors.js';
import type { SettingsChange } from '../../operator/set-cluster.js';
import { applySettings, planGrant, planSettings } from '../../operator/set-cluster.js';
import { isFleetParameter } from '../../operator/validate.js';
import { msg, wardenCommand } from '../../util/message.js';
import type { CommandDefinition, CommandResult, Invocation } from '../command.js';
import { ALLOW_APPROVALS_FLAG, CONTEXT_FLAG, YES_FLAG } from '../command.js';
import { confirm, progress } from '../output/terminal.js';
import { useContextFor } from '../session/kube-context.js';
import { readParameterFile } from '../session/parameter-file.js';

interface Flags {
  file: string;
  context?: string;
  allowApprovals?: boolean;
  skipGrant?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

function changeLines({ parameter, existing, config, changedKeys, leavesFleet }: SettingsChange): string[] {
  const isNew = changedKeys.every(({ from }) => from === undefined) && !existing;
  return [
    `${existing ? 'Update' : 'Create'} ${parameter}, for ${config.arn}:`,
    ...changedKeys.map(
      ({ key, from = '(not set)', to = '(not set)' }) => `  ${key}: ${isNew ? '' : `${from} -> `}${to}`,
    ),
    ...(changedKeys.length === 0 ? ['  No setting changes.'] : []),
    ...(leavesFleet
      ? [`The cluster leaves the fleet ${leavesFleet}. To keep that fleet's settings, add "fleet: ${leavesFleet}".`]
      : []),
    ...risksOf(config).map((risk) => `warning: ${describeProblem(risk)}`),
  ];
}

function grantLine({ config }: SettingsChange, { skipGrant, allowApprovals }: Flags): string {
  const powers = powersOf(config, { allowApprovals });
  const access = powers.length > 0 ? `write access for ${powers.join(', ')}` : 'read access only';
  if (skipGrant) return `Leave the grant as it is. These settings need ${access}.`;
  return `Apply ${config.roleArn ? 'the RBAC' : 'the access entry and the RBAC'} first, with ${access}.`;
}

async function setCluster({ flags, args: [id = ''], interrupt, signIn }: Invocation<Flags>): Promise<CommandResult> {
  const { file, context, skipGrant, allowApprovals, prefix } = flags;
  if (!ID_PATTERN.test(id)) throw new UsageError(`"${id}" cannot be a cluster id; use letters, digits and . _ -`);
  if (skipGrant && (context !== undefined || allowApprovals))
    throw new UsageError(
      '--context and --allow-approvals are for the grant; leave them out, or leave out --skip-grant.',
    );
  const value = await readParameterFile(file, interrupt);
  if (isFleetParameter(value))
    throw new UsageError(
      `${file} is a fleet's parameter; declare it in the warden's fleets, or put it with the AWS CLI.`,
    );
  // A typo is reported before any call to AWS.
  parseParameter(clusterParameter, value);

  const caller = await signIn();
  const { roleArn: wardenRole } = await caller.readDeployment();
  const change = await planSettings(caller, { id, value, prefix });
  const { parameter, config, changedKeys } = change;
  if (config.roleArn && !skipGrant && context === undefined)
    throw new UsageError(
      "The cluster's roleArn may not change RBAC. Pass --context with a kubeconfig context that may, or --skip-grant to store only the parameter.",
    );
  if (context !== undefined) useContextFor(caller, context, config);
  const grant = skipGrant ? undefined : await planGrant(caller, config, { wardenRole, allowApprovals });

  const lines = [...changeLines(change), grantLine(change, flags)];
  const powers = powersOf(config, { allowApprovals });
  const json = { parameter, changedKeys, warnings: risksOf(config), powers, applied: false, granted: false };
  if (flags.dryRun) return { json, lines };
  progress(...lines);
  await confirm('Apply this?', flags);
  await applySettings(caller, change, grant);
  return {
    json: { ...json, applied: true, granted: grant !== undefined },
    lines: [
      msg`The settings of ${id} apply from the next run. Check them with: ${wardenCommand`doctor --cluster ${id}`}`,
    ],
  };
}

export const clusterSet: CommandDefinition<Flags> = {
  usage: 'set <id>',
  description: "Store a file as a cluster's parameter, after applying the grant that its settings need.",
  examples: ['cluster set prod --file prod.yaml', 'cluster set prod --file prod.yaml --dry-run'],
  flags: {
    file: { usage: '--file <file>', description: 'the settings, as YAML or JSON; - is standard input', required: true },
    context: { ...CONTEXT_FLAG, description: 'read the cluster and apply the RBAC through this kubeconfig context' },
    allowApprovals: ALLOW_APPROVALS_FLAG,
    skipGrant: {
      usage: '--skip-grant',
      description: 'store only the parameter, where Helm or Terraform owns the grant',
    },
    dryRun: { usage: '--dry-run', description: 'show what would change, and change nothing' },
    yes: YES_FLAG,
  },
  run: (invocation) =>
    setCluster(invocation).catch((error: unknown) => {
      throw error instanceof ConfigError ? new CommandError(`${invocation.flags.file}: ${error.message}`) : error;
    }),
};
