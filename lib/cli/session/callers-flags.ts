import { cloneDeepWith } from 'es-toolkit';
import { DEFAULT_PREFIX } from '../../config/model.js';
import { withFlags } from '../../findings/commands.js';
import { shell } from '../../util/text.js';
import type { CommandResult } from '../command.js';
import type { CommonFlags } from './common-flags.js';

/** A command that is printed needs the flags by which its reader has just reached the warden. */
export function callersFlags({ profile, region, prefix, table }: CommonFlags): string {
  const given = Object.entries({ region, profile, prefix: prefix === DEFAULT_PREFIX ? undefined : prefix, table });
  return given.flatMap(([name, value]) => (value ? [`--${name} ${shell`${value}`}`] : [])).join(' ');
}

export function withCallersFlags({ json, lines }: CommandResult, flags: string): CommandResult {
  if (!flags) return { json, lines };
  const inStep = (value: unknown, key: PropertyKey | undefined): string | undefined =>
    typeof value === 'string' && (key === 'next' || key === 'fix') ? withFlags(value, flags) : undefined;
  return {
    json: cloneDeepWith(json, inStep),
    lines: lines.map((line) => (typeof line === 'string' ? withFlags(line, flags) : line)),
  };
}
