import { clustersPath, ID_PATTERN } from '../../config/model.js';
import { describeGatewayClass } from '../../controllers/discovery/gateways.js';
import { applyProposal, locateCluster, proposeParameter, requireNoParameterFor } from '../../operator/add-cluster.js';
import { UsageError } from '../../operator/errors.js';
import { grantFor } from '../../operator/grant.js';
import { msg, wardenCommand } from '../../util/message.js';
import type { CommandDefinition, CommandResult, Invocation } from '../command.js';
import { CONTEXT_FLAG, YES_FLAG } from '../command.js';
import { classLine } from '../output/findings.js';
import { grantLines, parameterLines, script } from '../output/grant.js';
import { confirm, progress } from '../output/terminal.js';
import { useContextFor } from '../session/kube-context.js';

interface Flags {
  name?: string;
  clusterRegion?: string;
  roleArn?: string;
  externalId?: string;
  context?: string;
  observe?: boolean;
  apply?: boolean;
  yes?: boolean;
}

async function addCluster({ flags, args: [id = ''], signIn }: Invocation<Flags>): Promise<CommandResult> {
  if (!ID_PATTERN.test(id)) throw new UsageError(`"${id}" cannot be a cluster id; use letters, digits and . _ -`);
  const caller = await signIn();
  const parameter = `${clustersPath(flags.prefix)}/${id}`;
  const { name, clusterRegion: region, roleArn, externalId } = flags;
  const located = await locateCluster(caller, id, { name, region, roleArn, externalId });
  if (flags.apply && located.bare.roleArn)
    throw new UsageError("--apply works only in the warden's own account; leave it out, and run what is printed.");
  const deployment = await caller.readDeployment();
  if (flags.context !== undefined) useContextFor(caller, flags.context, located.bare);

  const proposal = await proposeParameter(caller, located, flags.observe ? 'observe' : 'enforce');
  const { value, config, classes, gatewayClasses, whyUnread } = proposal;
  const grant = grantFor(config, deployment.roleArn, proposal, flags.context);
  const { fleet } = (await caller.readFleet()).clusters.find(({ arn }) => arn === config.arn) ?? {};
  const notes = [
    ...(whyUnread
      ? [`the workloads cannot be read (${whyUnread}), so check clusterTag yourself`]
      : [...classes.map(classLine), ...gatewayClasses.map(describeGatewayClass)]),
    ...(fleet
      ? [
          `this parameter takes the cluster out of the fleet ${fleet}; to keep that fleet's settings, write "fleet: ${fleet}" in place of the modes`,
        ]
      : []),
  ];
  progress(...notes.map((note) => `note: ${note}`));
  const json = { parameter, value, ...grant, classes, gatewayClasses, notes, applied: flags.apply === true };
  const lines = script([...parameterLines(parameter, value, caller.home.region), '', ...grantLines(grant)]);
  if (!flags.apply) return { json, lines };

  await requireNoParameterFor(config, caller, flags.prefix);
  progress(...lines);
  await confirm('Create these?', flags);
  await applyProposal(caller, proposal, { parameter, principal: grant.principal });
  return { json, lines: [msg`Added ${id}. Check it with: ${wardenCommand`doctor --cluster ${id}`}`] };
}

export const clusterAdd: CommandDefinition<Flags> = {
  usage: 'add <id>',
  description: "Propose a parameter from the cluster's workloads, with the access entry and the RBAC.",
  examples: ['cluster add prod', 'cluster add prod --apply'],
  flags: {
    name: { usage: '--name <name>', description: 'the EKS cluster (default: the id)' },
    clusterRegion: { usage: '--cluster-region <region>', description: "the cluster's region (default: the warden's)" },
    roleArn: {
      usage: '--role-arn <arn>',
      description: 'the role that the warden assumes, for a cluster in another account',
    },
    externalId: { usage: '--external-id <id>', description: 'the external id that the role asks for' },
    context: CONTEXT_FLAG,
    observe: { usage: '--observe', description: 'propose a parameter and RBAC that write nothing' },
    apply: { usage: '--apply', description: 'create all three, instead of printing them' },
    yes: YES_FLAG,
  },
  run: addCluster,
};
