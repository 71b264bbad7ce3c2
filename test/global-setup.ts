import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findPrograms } from './sandbox/programs.js';
import { synthesize } from './sandbox/template.js';

export default function setup(project) {
  const { programs, missing } = findPrograms();
  if (missing) {
    const skipped = [
      ...readdirSync('test/scenarios').filter((file) => file.endsWith('.test.ts')),
      'upgrade.test.ts',
      'permissions.test.ts',
    ];
    const message = `${missing}\nSkipped: ${skipped.join(', ')}`;
    if (process.env.CI) throw new Error(`${message}\nWith CI set, that is a failure.`);
    console.warn(message);
  }
  const scratch = mkdtempSync(join(tmpdir(), 'ingress-warden-'));
  project.provide('shared', { programs, scratch, assembly: synthesize(join(scratch, 'cdk.out')) });
  return () => rmSync(scratch, { recursive: true, force: true });
}
