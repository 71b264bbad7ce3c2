import { MessageError } from '../util/message.js';

/** Ends a command with one plain sentence. */
export class CommandError extends MessageError {
  override readonly name = 'CommandError';
}

/** The command was called in a way that cannot work, so its exit status is 2. */
export class UsageError extends CommandError {}
