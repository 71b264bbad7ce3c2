import { createReadStream } from 'node:fs';
import { basename, extname } from 'node:path';
import { addAbortSignal } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { stringify } from 'yaml';
import type { ClusterConfig } from '../../config/model.js';
import { ConfigError, describeProblem } from '../../config/model.js';
import { parseOffline } from '../../config/parse.js';
import { risksOf } from '../../config/risks.js';
import { messageOf } from '../../util/text.js';
import { formatDuration } from '../../util/time.js';
import type { CommandDefinition, CommandResult, Invocation } from '../command.js';
import { CliError, progress, WRONG_CALL } from '../terminal.js';

/** Well past the size of a parameter, so that a huge file is refused without being read. */
const READ_AT_MOST = 65_536;

/** The config in the form of a parameter. With no account at hand, the region shows only if it is set. */
function effective({ name, region, roleArn, externalId, clusterTag, status, heal, cleanup }: ClusterConfig): unknown {
  return {
    name,
    region: region || undefined,
    roleArn,
    externalId,
    clusterTag,
    status: {
      ...status,
      repairAfter: formatDuration(status.repairAfter),
      stallAfter: formatDuration(status.stallAfter),
    },
    heal: { ...heal, cooldown: formatDuration(heal.cooldown) },
    cleanup: {
      ...cleanup,
      stuckAfter: formatDuration(cleanup.stuckAfter),
      orphanGrace: formatDuration(cleanup.orphanGrace),
    },
  };
}

async function validateFile({ args: [file = '-'], interrupt }: Invocation): Promise<CommandResult> {
  const bytes = await buffer(
    file === '-' ? addAbortSignal(interrupt, process.stdin) : createReadStream(file, { end: READ_AT_MOST }),
  ).catch((error: unknown) => {
    throw new CliError(`Cannot read ${file} (${messageOf(error)}); check the path.`, WRONG_CALL);
  });
  try {
    if (bytes.includes(0))
      throw new ConfigError([{ key: '(value)', message: 'is not UTF-8 text; save the file as UTF-8' }]);
    const id =
      basename(file, extname(file))
        .replace(/[^\w-]/g, '-')
        .replace(/^[-_]+/, '')
        .slice(0, 100) || 'cluster';
    const config = parseOffline(id, bytes.toString());
    const warnings = risksOf(config);
    progress(...warnings.map((risk) => `warning: ${describeProblem(risk)}`));
    return {
      json: { valid: true, config: effective(config), warnings },
      lines: stringify(effective(config)).trimEnd().split('\n'),
    };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    progress(...error.problems.map((problem) => `${file}: ${describeProblem(problem)}`));
    return { json: { valid: false, file, problems: error.problems }, lines: [], exitCode: 1 };
  }
}

export const validate: CommandDefinition = {
  usage: 'validate <file>',
  description: 'Check a parameter offline and print the effective config. The file - is standard input.',
  examples: ['validate prod.yaml'],
  flags: {},
  run: validateFile,
};
