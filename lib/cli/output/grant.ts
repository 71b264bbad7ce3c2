import type { Grant } from '../../operator/grant.js';
import type { Message } from '../../util/message.js';
import { msg } from '../../util/message.js';
import type { Line } from './terminal.js';

export const heredoc = (command: Message, text: string): Line[] => [
  msg`${command} <<'END'`,
  ...text.trimEnd().split('\n'),
  'END',
];

export const grantLines = ({ accessEntry, manifest, apply }: Grant): Line[] => [
  accessEntry,
  '',
  ...heredoc(apply, manifest),
];
