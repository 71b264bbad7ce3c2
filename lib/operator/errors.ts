/** Ends a command with one plain sentence. */
export class CliError extends Error {
  override readonly name = 'CliError';
}

/** The command was called in a way that cannot work, so its exit status is 2. */
export class WrongCall extends CliError {}
