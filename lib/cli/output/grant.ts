// The shell scripts that `cluster add` and `cluster grant` print. Each is safe to run twice, and stops at the first error.

import { KUBERNETES_GROUP } from '../../access/rbac.js';
import type { Grant } from '../../operator/grant.js';
import type { Message } from '../../util/message.js';
import { command, msg } from '../../util/message.js';
import type { Line } from './terminal.js';

/** The subshell keeps `set -e` and `exit` from ending the shell that the script is pasted into. */
export const script = (lines: Line[]): Line[] => ['(', 'set -e', ...lines, ')'];

const heredoc = (reader: Message, text: string): Line[] => [
  msg`${reader} <<'END'`,
  ...text.trimEnd().split('\n'),
  'END',
];

/** Creates a parameter unless it has this value already. A parameter with another value is an error, and is kept. */
export function parameterLines(name: string, value: string, region: string): Line[] {
  const parameter = ['--region', region, '--name', name];
  const get = command`aws ssm get-parameter ${parameter} --query Parameter.Value --output text`;
  const put = command`aws ssm put-parameter ${parameter} --type String`;
  return [
    ...heredoc('value=$(cat', value),
    ')',
    msg`[ "$(${get} 2>/dev/null)" = "$value" ] ||`,
    msg`  ${put} --value "$value"`,
  ];
}

export const grantLines = ({ accessEntry, listGroups, manifest, apply }: Grant): Line[] => [
  msg`if ! reply=$(${accessEntry} 2>&1); then`,
  `  case $reply in *ResourceInUseException*) ;; *) printf '%s\\n' "$reply" >&2; exit 1 ;; esac`,
  msg`  groups=$(${listGroups})`,
  `  case $groups in *'"${KUBERNETES_GROUP}"'*) ;; *)`,
  `    echo 'The access entry exists without the group ${KUBERNETES_GROUP}; add it with aws eks update-access-entry.' >&2`,
  '    exit 1 ;;',
  '  esac',
  'fi',
  '',
  ...heredoc(apply, manifest),
];
