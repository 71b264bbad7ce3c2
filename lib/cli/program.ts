import { Command, CommanderError } from 'commander';
import { DEFAULT_PREFIX } from '../config/model.js';
import { messageOf } from '../util/text.js';
import type { Call, Options } from './options.js';
import { CliError, jsonLines, progress, type Result, WRONG_CALL, write } from './terminal.js';

type Load = () => Promise<(call: Call) => Promise<Result>>;

const INTERRUPTED = 130;
const CLUSTER = ['--cluster <id>', "the cluster's id: the last part of its parameter's name"] as const;
const YES = ['--yes', 'do not ask'] as const;

const examples = (...lines: string[]): string =>
  `Examples:\n${lines.map((line) => `  ingress-warden ${line}`).join('\n')}\n`;

/** Commands are loaded when they run, so that help needs no SDK. */
export function buildProgram(run: (load: Load, command: Command) => Promise<void>): Command {
  const program = new Command('ingress-warden')
    .description('A safety net for ingress on Amazon EKS.')
    .addHelpText('before', examples('scan', 'plan --cluster prod', 'explain shop/web --cluster prod'))
    .showHelpAfterError('Add --help to see the usage.')
    .configureOutput({ outputError: (text) => progress(...text.trimEnd().split('\n')) })
    .exitOverride();

  const add = (parent: Command, usage: string, description: string, load: Load, ...shown: string[]): Command =>
    parent
      .command(usage)
      .description(description)
      .addHelpText('before', examples(...shown))
      .option('--profile <name>', 'the AWS profile')
      .option('--region <region>', "the warden's region")
      .option('--prefix <path>', 'the parameter prefix', DEFAULT_PREFIX)
      .option('--table <name>', 'the state table (default: the one that the stack publishes)')
      .option('--json', 'print one JSON document')
      .action((...args: unknown[]) => run(load, args.at(-1) as Command));

  add(
    program,
    'scan',
    'Find leaks, stuck deletions, missing addresses and sick leaders. Needs no deployment and changes nothing.',
    async () => (await import('./commands/scan.js')).scan,
    'scan',
    'scan --cluster prod --region eu-west-1',
  ).option('--cluster <name>', 'one EKS cluster (default: all in the region)');
  add(
    program,
    'plan',
    'Show what the next run would do and what it holds back.',
    async () => (await import('./commands/plan.js')).plan,
    'plan',
    'plan --cluster prod --detailed-exitcode',
  )
    .option(...CLUSTER)
    .option('--detailed-exitcode', 'exit with 3 when the run would change something');
  add(
    program,
    'run',
    'Run every reconciler once, under the same leases as the deployment.',
    async () => (await import('./commands/run.js')).run,
    'run',
    'run --cluster prod --json',
  ).option(...CLUSTER);
  add(
    program,
    'status',
    'Show the last complete runs, the leases and the open findings.',
    async () => (await import('./commands/status.js')).status,
    'status',
  ).option(...CLUSTER);
  add(
    program,
    'explain <stack-or-object>',
    'Say why a stack is kept, waiting or stuck. Takes namespace/name, a group, an ARN or a DNS name.',
    async () => (await import('./commands/explain.js')).explain,
    'explain shop/web --cluster prod',
  ).requiredOption(...CLUSTER);
  add(
    program,
    'approve <stack...>',
    'Let stacks go that a guard, a wait or observe mode holds.',
    async () => (await import('./commands/approve.js')).approveStacks,
    'approve ingress:shop/web --cluster prod',
    'approve ingress:shop/web --cluster prod --withdraw',
  )
    .requiredOption(...CLUSTER)
    .option(...YES)
    .option('--withdraw', 'take the approvals back');
  add(
    program,
    'history',
    'Show the journal, with the snapshot of anything deleted.',
    async () => (await import('./commands/history.js')).history,
    'history --cluster prod',
    'history --json',
  ).option(...CLUSTER);
  add(
    program,
    'sweep',
    "Delete a cluster's stuck and ownerless stacks now.",
    async () => (await import('./commands/sweep.js')).sweep,
    'sweep --cluster prod',
    'sweep --cluster old --vpc vpc-0abc1234 --yes',
  )
    .requiredOption(...CLUSTER)
    .option(...YES)
    .option('--vpc <id>', 'the VPC of a deleted cluster of which the warden has no record')
    .option('--timeout <duration>', 'how long to wait for AWS', '40m');

  const cluster = program
    .command('cluster')
    .description('Add, grant, list and remove clusters.')
    .addHelpText('before', examples('cluster add prod', 'cluster list'));
  add(
    cluster,
    'add <id>',
    "Propose a parameter from the cluster's workloads, with the access entry and ClusterRole.",
    async () => (await import('./commands/cluster-add.js')).addCluster,
    'cluster add prod',
    'cluster add prod --apply',
  )
    .option('--name <name>', 'the EKS cluster (default: the id)')
    .option('--cluster-region <region>', "the cluster's region (default: the warden's)")
    .option('--role-arn <arn>', 'the role that the warden assumes, for a cluster in another account')
    .option('--external-id <id>', 'the external id that the role asks for')
    .option('--apply', 'create all three, instead of printing them')
    .option(...YES);
  add(
    cluster,
    'grant',
    'Print the access entry and ClusterRole for a configured cluster.',
    async () => (await import('./commands/cluster-add.js')).grantCluster,
    'cluster grant --cluster prod',
  ).requiredOption(...CLUSTER);
  add(
    cluster,
    'list',
    'List the cluster parameters.',
    async () => (await import('./commands/cluster-add.js')).listClusters,
    'cluster list',
  );
  add(
    cluster,
    'remove <id>',
    "Delete a cluster's parameter.",
    async () => (await import('./commands/cluster-add.js')).removeCluster,
    'cluster remove prod',
  ).option(...YES);

  add(
    program,
    'doctor',
    "Check the deployment, and each cluster's access as the deployed function sees it.",
    async () => (await import('./commands/doctor.js')).doctor,
    'doctor',
  ).option(...CLUSTER);
  add(
    program,
    'validate <file>',
    'Check a parameter offline and print the effective config. The file - is standard input.',
    async () => (await import('./commands/validate.js')).validate,
    'validate prod.yaml',
  );
  return program;
}

export async function main(argv: string[]): Promise<number> {
  const controller = new AbortController();
  // The first signal lets the run release its leases; a second one ends the process.
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.once(signal, () => controller.abort());
  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', () => {});
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

  let exitCode = 0;
  let json = false;
  const program = buildProgram(async (load, command) => {
    const options = command.opts<Options>();
    json = options.json === true;
    const result = await (await load())({ options, args: command.args, interrupt: controller.signal });
    controller.signal.throwIfAborted();
    write(process.stdout, json ? jsonLines(result.json) : result.lines);
    exitCode = result.exitCode ?? 0;
  });
  try {
    await program.parseAsync(argv);
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_CALL;
    const interrupted = controller.signal.aborted;
    const message = interrupted
      ? 'Interrupted, and any leases are released; run the command again to go on.'
      : messageOf(error);
    progress(message);
    if (json) write(process.stdout, jsonLines({ error: message }));
    return interrupted ? INTERRUPTED : error instanceof CliError ? error.exitCode : 1;
  }
}
