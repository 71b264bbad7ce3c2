import { cloneDeepWith } from 'es-toolkit';
import { withFlags } from '../../findings/commands.js';
import type { CommandResult } from '../command.js';

export function withCallersFlags({ json, lines }: CommandResult, flags: string): CommandResult {
  if (!flags) return { json, lines };
  const inStep = (value: unknown, key: PropertyKey | undefined): string | undefined =>
    typeof value === 'string' && (key === 'next' || key === 'fix') ? withFlags(value, flags) : undefined;
  return {
    json: cloneDeepWith(json, inStep),
    lines: lines.map((line) => (typeof line === 'string' ? withFlags(line, flags) : line)),
  };
}
