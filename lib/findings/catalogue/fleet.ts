// Findings about parameters and pauses, which belong to no single run of a cluster.

import type { Problem } from '../../config/model.js';
import { describeProblem } from '../../config/model.js';
import type { Message } from '../../util/message.js';
import { command, msg, wardenCommand } from '../../util/message.js';
import { iso } from '../../util/time.js';
import { RUN_FAILURE } from './access.js';
import type { Description } from './entry.js';
import { entry } from './entry.js';

/** Who paused what, why, and for how long. Without `cluster`, the whole fleet is paused. */
export interface PauseFacts {
  cluster?: string;
  by: string;
  reason: string;
  at: number;
  until?: number;
}

export const describePause = ({ cluster, by, reason, until }: PauseFacts): string =>
  `${by} paused ${cluster ? `cluster ${cluster}` : 'the whole fleet'}${until ? ` until ${iso(until)}` : ''}: ${reason}`;

export const resumeCommand = ({ cluster }: Pick<PauseFacts, 'cluster'>): Message =>
  wardenCommand`resume ${cluster ? ['--cluster', cluster] : []}`;

export const pauseSubject = ({
  cluster = 'the whole fleet',
}: Pick<PauseFacts, 'cluster'>): { type: 'pause'; name: string } => ({
  type: 'pause',
  name: cluster,
});

/** The pauses that are in force for one cluster, or for the whole fleet. */
type Pauses = { cluster?: string; pauses: PauseFacts[] };

const describePauses = (facts: Pauses, summary: string): Description => ({
  subject: pauseSubject(facts),
  summary,
  evidence: facts.pauses.flatMap((pause) => [describePause(pause), `since ${iso(pause.at)}`]),
  next: msg`To resume, run: ${resumeCommand(facts)}`,
});

export const FLEET_FINDINGS = {
  /** `isNew` is true when the parameter has never given the warden a cluster, so the warden loses sight of none. */
  'invalid-parameter': entry<{ name: string; problems: Problem[]; clusterName?: string; isNew?: boolean }>({
    check: 'fleet',
    severity: 'critical',
    pages: 'warden',
    alarm: 'InvalidParameters',
    headline: (object) => `the parameter ${object} is invalid`,
    describe: ({ name, problems, clusterName, isNew }) => ({
      subject: { type: 'parameter', name },
      summary: `The parameter is invalid, so its ${clusterName ? 'cluster is' : 'clusters are'} skipped.`,
      evidence: problems.map(describeProblem),
      canWait: isNew || undefined,
      next: msg`Correct the parameter. To check a value first, run: ${command`ingress-warden validate FILE`}`,
    }),
  }),

  'fleet-unlisted': entry<{ parameter: string; errors: { region: string; error: string }[] }>({
    check: 'fleet',
    // The fleet keeps the clusters that it had, so the warden loses sight of none.
    severity: 'warning',
    alarm: RUN_FAILURE.alarm,
    quietFor: RUN_FAILURE.quietFor,
    headline: (object) => `the clusters of ${object} cannot be listed`,
    describe: ({ parameter, errors }) => ({
      subject: { type: 'parameter', name: parameter },
      summary: "The fleet's clusters cannot be listed, so none is enrolled or dropped.",
      evidence: errors.map(({ region, error }) => `${region}: ${error}`),
      next: 'Let the role call eks:ListClusters and eks:DescribeCluster in that region. For another account, check its trust policy and assumableRoles.',
    }),
  }),

  paused: entry<Pauses>({
    check: 'fleet',
    severity: 'info',
    headline: (object) => `the warden is paused for ${object}`,
    describe: (facts) => describePauses(facts, 'The warden is paused, so it repairs, heals and deletes nothing.'),
  }),

  'pause-forgotten': entry<Pauses>({
    check: 'fleet',
    severity: 'warning',
    headline: (object) => `the pause of ${object} has lasted over a day`,
    describe: (facts) =>
      describePauses(
        facts,
        'The warden has been paused for over a day with no end set, so it repairs, heals and deletes nothing.',
      ),
  }),
};
