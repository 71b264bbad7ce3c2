import { createReadStream } from 'node:fs';
import { basename, extname } from 'node:path';
import { addAbortSignal } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { stringify } from 'yaml';
import { parseDocumentText } from '../../config/document.js';
import { parseFleetRule } from '../../config/fleet-rule.js';
import type { ClusterConfig } from '../../config/model.js';
import { ConfigError, describeProblem } from '../../config/model.js';
import { NOWHERE, parseOffline } from '../../config/parse.js';
import { risksOf } from '../../config/risks.js';
import { UsageError } from '../../operator/errors.js';
import { messageOf } from '../../util/text.js';
import { formatDuration } from '../../util/time.js';
import type { CommandDefinition, CommandResult, Invocation } from '../command.js';
import { progress } from '../output/terminal.js';

/** Well past the size of a parameter, so that a huge file is refused without being read. */
const READ_AT_MOST = 65_536;

/** The config in the form of a parameter. With no account at hand, the region shows only if it is set. */
function effectiveCluster(config: ClusterConfig): object {
  const { name, region, clusterTag } = config;
  return { name, region: region || undefined, clusterTag, ...effectiveSettings(config) };
}

/** Only a fleet's parameter has one of these keys. */
function parseEither(id: string, text: string): { config: ClusterConfig; effective: object } {
  const keys = Object.keys(Object(parseDocumentText(text)));
  if (!keys.includes('match') && !keys.includes('regions')) {
    const config = parseOffline(id, text);
    return { config, effective: effectiveCluster(config) };
  }
  const { match, regions, template } = parseFleetRule({ id, name: id }, text, NOWHERE);
  return {
    config: template,
    effective: { match, regions: regions.some(Boolean) ? regions : undefined, ...effectiveSettings(template) },
  };
}

function effectiveSettings({ roleArn, externalId, status, heal, probe, page, cleanup }: ClusterConfig): object {
  const { mode, repairAfter, stallAfter, ...rest } = status;
  return {
    roleArn,
    externalId,
    status: { mode, repairAfter: formatDuration(repairAfter), stallAfter: formatDuration(stallAfter), ...rest },
    heal: { ...heal, cooldown: formatDuration(heal.cooldown) },
    probe: { ...probe, every: probe.every === 'off' ? 'off' : formatDuration(probe.every) },
    page,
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
    const { config, effective } = parseEither(id, bytes.toString());
    const warnings = risksOf(config);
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
