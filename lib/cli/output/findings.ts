import type { ClassSummary } from '../../controllers/discovery/class-summary.js';
import type { ReportedFinding } from '../../findings/model.js';
import type { Action } from '../../reconcilers/run/run-report.js';
import type { Pause } from '../../store/pauses.js';
import { msg } from '../../util/message.js';
import { count } from '../../util/text.js';
import { iso } from '../../util/time.js';
import type { Line } from './terminal.js';

export const dollars = (amount: number): string => `$${amount.toFixed(2)} a month`;

export const findingLines = ({
  id,
  kind,
  reason,
  severity,
  object,
  summary,
  evidence,
  next,
  monthlyCost,
  snoozedUntil,
}: ReportedFinding): Line[] => [
  [
    '  ',
    [severity === 'critical' ? 'red' : 'yellow', reason ? `${kind} (${reason})` : kind],
    '  ',
    ['bold', object],
    monthlyCost ? `  (about ${dollars(monthlyCost)})` : '',
    ['dim', `  [${id}${snoozedUntil ? `, snoozed until ${snoozedUntil}` : ''}]`],
  ],
  `      ${summary}`,
  ...evidence.map((line): Line => [['dim', msg`      - ${line}`]]),
  msg`      Next: ${next}`,
];

export const actionLine = ({ type, object, detail }: Action): Line => [
  '  ',
  ['green', type],
  `  ${object}  `,
  ['dim', detail],
];

export const classLine = ({ class: name, ingresses, addresses }: ClassSummary): string =>
  `class ${name}, with ${count(ingresses, 'Ingress', 'Ingresses')}: ${addresses}`;

export const pauseJson = ({ at, until, key: _, ...pause }: Pause): object => ({
  ...pause,
  at: iso(at),
  until: until && iso(until),
});
