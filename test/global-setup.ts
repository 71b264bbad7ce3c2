import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findPrograms } from './sandbox/programs.js';
import { synthesize } from './sandbox/template.js';

export default function setup(project) {
  const { programs, missing } = findPrograms();
  if (missing && process.env.CI) throw new Error(`${missing} With CI set, no test may be skipped.`);
  if (missing) console.warn(`${missing} The sandbox suites are skipped.`);
  const scratch = mkdtempSync(join(tmpdir(), 'ingress-warden-'));
  project.provide('shared', { programs, scratch, assembly: synthesize(join(scratch, 'cdk.out')) });
  return () => rmSync(scratch, { recursive: true, force: true });
}
