import { createReadStream } from 'node:fs';
import { basename, extname } from 'node:path';
import { addAbortSignal } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { stringify } from 'yaml';
import { ConfigError, describeProblem } from '../../config/model.js';
import { UsageError } from '../../operator/errors.js';
import { validateParameter } from '../../operator/validate.js';
import { messageOf } from '../../util/text.js';
import type { CommandDefinition, CommandResult, Invocation } from '../command.js';
import { progress } from '../output/terminal.js';

/** Far more than an SSM parameter can hold, so that a huge file is refused without being read in full. */
const MAX_READ_BYTES = 65_536;

async function validateFile({ args: [file = '-'], interrupt }: Invocation): Promise<CommandResult> {
  const bytes = await buffer(
    file === '-' ? addAbortSignal(interrupt, process.stdin) : createReadStream(file, { end: MAX_READ_BYTES }),
  ).catch((error: unknown) => {
    throw new UsageError(`Cannot read ${file} (${messageOf(error)}); check the path.`);
  });
  try {
    if (bytes.includes(0))
      throw new ConfigError([{ key: '(value)', message: 'is not UTF-8 text; save the file as UTF-8' }]);
    const id =
      basename(file, extname(file))
        .replace(/[^\w-]/g, '-')
        .replace(/^[-_]+/, '')
        .slice(0, 100) || 'cluster';
    const { effective, warnings } = validateParameter(id, bytes.toString());
    progress(...warnings.map((risk) => `warning: ${describeProblem(risk)}`));
    return {
      json: { valid: true, config: effective, warnings },
      lines: stringify(effective).trimEnd().split('\n'),
    };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    progress(...error.problems.map((problem) => `${file}: ${describeProblem(problem)}`));
    return { json: { valid: false, file, problems: error.problems }, lines: [], exitCode: 1 };
  }
}

export const validate: CommandDefinition = {
  usage: 'validate <file>',
  description:
    'Check the parameter of a cluster or a fleet offline, and print the effective config. The file - is standard input.',
  examples: ['validate prod.yaml'],
  flags: {},
  run: validateFile,
};
