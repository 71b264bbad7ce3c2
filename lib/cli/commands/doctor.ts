import type { DoctorLine } from '../../operator/doctor/doctor.js';
import { runDoctor } from '../../operator/doctor/doctor.js';
import type { CommandDefinition } from '../command.js';
import { CLUSTER_FLAG } from '../command.js';
import type { Line } from '../output/terminal.js';

const labelOfCheck = ({ ok, detail }: DoctorLine): ['green' | 'yellow' | 'red', string] => {
  if (!ok) return ['red', 'FAILED'];
  return detail ? ['yellow', 'note  '] : ['green', 'ok    '];
};

/** A check's name states the expected result. A failure labels it "Expected", so that it is not read as a fact. */
function checkLines(check: DoctorLine): Line[] {
  const { subject, name, detail, fix } = check;
  if (!detail) return [[labelOfCheck(check), `  ${subject}: ${name}`]];
  return [
    [labelOfCheck(check), `  ${subject}`],
    `        Expected: ${name}`,
    `        Found:    ${detail}`,
    `        Fix:      ${fix}`,
  ];
}

export const doctor: CommandDefinition<{ cluster?: string; page?: boolean }> = {
  usage: 'doctor',
  description: "Check the deployment, and each cluster's access and parameter as the deployed function sees them.",
  examples: ['doctor', 'doctor --page'],
  flags: {
    cluster: CLUSTER_FLAG,
    page: { usage: '--page', description: 'also send a test page, and resolve it after 30 seconds' },
  },
  async run({ flags, openWarden }) {
    const checks = await runDoctor(await openWarden(), flags);
    const ok = checks.every((check) => check.ok);
    return { json: { ok, checks }, lines: checks.flatMap(checkLines), exitCode: ok ? 0 : 1 };
  },
};
