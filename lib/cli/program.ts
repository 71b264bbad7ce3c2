import { createRequire } from 'node:module';
import { Command, CommanderError, Option } from 'commander';
import { DEFAULT_PREFIX } from '../config/model.js';
import { callersFlags } from '../operator/caller.js';
import { ChangeLog } from '../operator/change-log.js';
import { UsageError } from '../operator/errors.js';
import type { Message } from '../util/message.js';
import { MessageError, print, printAll } from '../util/message.js';
import { messageOf } from '../util/text.js';
import type { CommandDefinition, FlagDefinition, Invocation } from './command.js';
import { approve } from './commands/approve.js';
import { clusterAdd } from './commands/cluster-add.js';
import { clusterGrant } from './commands/cluster-grant.js';
import { clusterList } from './commands/cluster-list.js';
import { clusterRemove } from './commands/cluster-remove.js';
import { clusterSet } from './commands/cluster-set.js';
import { doctor } from './commands/doctor.js';
import { explain } from './commands/explain.js';
import { history } from './commands/history.js';
import { pause } from './commands/pause.js';
import { plan } from './commands/plan.js';
import { report } from './commands/report.js';
import { restore } from './commands/restore.js';
import { resume } from './commands/resume.js';
import { run } from './commands/run.js';
import { scan } from './commands/scan.js';
import { snooze } from './commands/snooze.js';
import { status } from './commands/status.js';
import { sweep } from './commands/sweep.js';
import { validate } from './commands/validate.js';
import { jsonLines, progress, write, writeResult } from './output/terminal.js';
import type { CommonFlags } from './session/common-flags.js';

const USAGE_ERROR = 2;
const INTERRUPTED = 130;

const COMMANDS = [scan, plan, run, status, explain, approve, snooze, pause, resume, history, report, restore, sweep];
const CLUSTER_COMMANDS = [clusterAdd, clusterSet, clusterGrant, clusterList, clusterRemove];
const CHECK_COMMANDS = [doctor, validate];

type RunCommand = (definition: CommandDefinition, command: Command) => Promise<void>;

const examples = (lines: string[]): string =>
  `Examples:\n${lines.map((line) => `  ingress-warden ${line}`).join('\n')}\n`;

function addCommand(parent: Command, definition: CommandDefinition, runCommand: RunCommand): void {
  const command: Command = parent
    .command(definition.usage)
    .description(definition.description)
    .addHelpText('before', examples(definition.examples))
    .option('--profile <name>', 'the AWS profile')
    .option('--region <region>', "the warden's region")
    .option('--account <id>', "the warden's account; credentials for another are refused")
    .option('--prefix <path>', 'the parameter prefix', DEFAULT_PREFIX)
    .option('--table <name>', 'the state table (default: the one that the stack publishes)')
    .option('--json', 'print one JSON document')
    .action(() => runCommand(definition, command));
  for (const flag of Object.values<FlagDefinition>(definition.flags))
    command.addOption(
      new Option(flag.usage, flag.description).default(flag.default).makeOptionMandatory(flag.required === true),
    );
}

export function buildProgram(runCommand: RunCommand): Command {
  const program = new Command('ingress-warden')
    .description('A safety net for ingress on Amazon EKS.')
    .addHelpText('before', examples(['scan', 'plan --cluster prod', 'explain shop/web --cluster prod']))
    // This file and the bundle made from it both lie two folders below the package root.
    .version(createRequire(import.meta.url)('../../package.json').version)
    .showHelpAfterError('Add --help to see the usage.')
    .configureOutput({ outputError: (text) => progress(...text.trimEnd().split('\n')) })
    .exitOverride();
  for (const definition of COMMANDS) addCommand(program, definition, runCommand);
  const cluster = program
    .command('cluster')
    .description('Add, change, grant, list and remove clusters.')
    .addHelpText('before', examples(['cluster add prod', 'cluster list']));
  for (const definition of CLUSTER_COMMANDS) addCommand(cluster, definition, runCommand);
  for (const definition of CHECK_COMMANDS) addCommand(program, definition, runCommand);
  return program;
}

function invocationOf(command: Command, changes: ChangeLog): Invocation {
  const flags = command.opts<CommonFlags>();
  return {
    flags,
    args: command.args,
    interrupt: changes.interrupt,
    signIn: async () => (await import('./session/sign-in.js')).signIn(flags, changes),
    openWarden: async (ifNone) => (await import('./session/sign-in.js')).openWarden(flags, changes, ifNone),
    openStandalone: async () => (await import('./session/sign-in.js')).openStandalone(flags, changes),
    openWardenOrFile: async () => (await import('./session/sign-in.js')).openWardenOrFile(flags, changes),
  };
}

/** Returns a signal that aborts when the process is asked to stop. */
function listenForInterrupt(): AbortSignal {
  const controller = new AbortController();
  // The first signal lets the run release its leases; a second one ends the process.
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.once(signal, () => controller.abort());
  // A terminal that closes can send SIGHUP twice, once itself and once through the shell.
  process.on('SIGHUP', () => controller.abort());
  return controller.signal;
}

function describeFailure(error: unknown, { interrupt, entries }: ChangeLog): Message {
  if (!interrupt.aborted) return error instanceof MessageError ? error.text : messageOf(error);
  return entries.length > 0
    ? 'Interrupted, and any leases are released. The changes that are listed stay in force.'
    : 'Interrupted before any change was complete, and any leases are released; run the command again to go on.';
}

export async function main(argv: string[]): Promise<number> {
  const changes = new ChangeLog(listenForInterrupt());
  // A reader such as `head` may close the pipe early. That must not end a run in the middle, with its lease held.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

  let exitCode = 0;
  let json = false;
  let wardenFlags: string[] = [];
  const program = buildProgram(async (definition, command) => {
    const invocation = invocationOf(command, changes);
    json = invocation.flags.json === true;
    wardenFlags = callersFlags(invocation.flags);
    const result = await definition.run(invocation);
    // An interrupt makes reads fail, so the result may be wrong.
    changes.interrupt.throwIfAborted();

    const lines = json ? jsonLines(printAll(result.json, wardenFlags)) : result.lines;
    await writeResult(lines, { wardenFlags, mustBeWhole: result.mustBeWhole });
    exitCode = result.exitCode ?? 0;
  });
  try {
    await program.parseAsync(argv);
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : USAGE_ERROR;
    const message = print(describeFailure(error, changes), wardenFlags);
    const made = changes.entries.map((entry) => print(entry, wardenFlags));
    if (made.length > 0) progress('Changes made before the command stopped:', ...made.map((entry) => `  ${entry}`));
    progress(message);
    if (json) write(process.stdout, jsonLines({ error: message, changes: made.length > 0 ? made : undefined }));
    if (changes.interrupt.aborted) return INTERRUPTED;
    return error instanceof UsageError ? USAGE_ERROR : 1;
  }
}
