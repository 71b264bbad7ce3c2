import { basename, extname } from 'node:path';
import { stringify } from 'yaml';
import { ConfigError, describeProblem } from '../../config/model.js';
import { validateParameter } from '../../operator/validate.js';
import type { CommandDefinition, CommandResult, Invocation } from '../command.js';
import { progress } from '../output/terminal.js';
import { readParameterFile } from '../session/parameter-file.js';

async function validateFile({ args: [file = '-'], interrupt }: Invocation): Promise<CommandResult> {
  try {
    const id =
      basename(file, extname(file))
        .replace(/[^\w-]/g, '-')
        .replace(/^[-_]+/, '')
        .slice(0, 100) || 'cluster';
    const { effective, warnings } = validateParameter(id, await readParameterFile(file, interrupt));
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
