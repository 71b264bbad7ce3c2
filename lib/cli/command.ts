import type { Caller, WardenSession } from '../operator/caller.js';
import type { Line } from './output/terminal.js';
import type { CommonFlags } from './session/common-flags.js';
import { DEFAULT_JOURNAL } from './session/common-flags.js';

/** The flags, arguments and AWS access of one command invocation. */
export interface Invocation<Flags = unknown> {
  flags: CommonFlags & Flags;
  args: string[];
  /** Aborted by Ctrl-C, SIGTERM and SIGHUP. */
  interrupt: AbortSignal;
  /** Signs in to AWS. The SDK is imported only then, so that help and `validate` start quickly. */
  signIn(): Promise<Caller>;
  /** Signs in and finds the deployed warden. `ifNone` is the advice in the error when no warden is deployed. */
  openWarden(ifNone?: string): Promise<WardenSession>;
  /** Signs in and works without a deployment: a journal file takes the place of the state table. */
  openStandalone(): Promise<WardenSession>;
  /** Like `openWarden`, but falls back to `openStandalone` when no warden is deployed. */
  openWardenOrFile(): Promise<WardenSession>;
}

/** What a command prints, as JSON and as text. */
export interface CommandResult {
  json: unknown;
  lines: Line[];
  exitCode?: number;
  /** Set for a template or a script, of which a part is useless. A reader that closes the pipe is then a failure. */
  mustBeWhole?: true;
}

export interface FlagDefinition {
  /** As help shows it: `--cluster <id>`. */
  usage: string;
  description: string;
  required?: boolean;
  default?: string;
}

/** A command's help, its own flags and its code. */
export interface CommandDefinition<Flags = unknown> {
  /** The command's name and arguments: `explain <stack-or-object>`. */
  usage: string;
  description: string;
  examples: string[];
  flags: { [Name in keyof Flags]-?: FlagDefinition };
  run(invocation: Invocation<Flags>): Promise<CommandResult>;
}

export const CLUSTER_FLAG = {
  usage: '--cluster <id>',
  description: "the cluster's id: the last part of its parameter's name",
};
export const ONE_CLUSTER_FLAG = { ...CLUSTER_FLAG, description: `${CLUSTER_FLAG.description} (default: the only one)` };
export const VPC_FLAG = {
  usage: '--vpc <id>',
  description: 'the VPC of a deleted cluster of which the warden has no record',
};
export const JOURNAL_FLAG = {
  usage: '--journal <file>',
  description: `the journal of a sweep with --standalone (default: ${DEFAULT_JOURNAL})`,
};
export const REASON_FLAG = { usage: '--reason <text>', description: 'why, for the journal' };
export const CONTEXT_FLAG = {
  usage: '--context <name>',
  description: 'reach the cluster through this kubeconfig context, and print commands for it',
};
export const ALLOW_APPROVALS_FLAG = {
  usage: '--allow-approvals',
  description: 'let the warden finish approved deletions, although the parameter enforces nothing',
};
export const YES_FLAG = { usage: '--yes', description: 'skip the confirmation prompt' };
