import { MessageError } from '../util/message.js';

/** Ends a command with one plain sentence. */
export class CommandError extends MessageError {
  override readonly name = 'CommandError';
}

/** Invalid arguments or flags. The CLI exits with status 2. */
export class UsageError extends CommandError {}
