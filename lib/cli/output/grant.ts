import type { Grant } from '../../operator/grant.js';
import type { Line } from './terminal.js';

export const heredoc = (command: string, text: string): Line[] => [
  `${command} <<'END'`,
  ...text.trimEnd().split('\n'),
  'END',
];

export const grantLines = ({ accessEntry, manifest, apply }: Grant): Line[] => [
  accessEntry,
  '',
  ...heredoc(apply, manifest),
];
