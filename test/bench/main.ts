// npm run bench -- [NAME…]. The figures are for reading; nothing here passes or fails.
import { cpus } from 'node:os';
import { withSandbox } from '../sandbox/standalone.js';
import * as cleanup from './cleanup.js';
import * as commands from './commands.js';
import * as fleet from './fleet.js';
import * as status from './status.js';

const BENCHMARKS = { ...fleet, ...cleanup, ...status, ...commands };
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
if (!names.every((name) => name in BENCHMARKS))
  throw new Error(`the benchmarks are ${Object.keys(BENCHMARKS).join(', ')}`);

console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}`);
for (const name of names) {
  // A new sandbox is quicker than removing thousands of objects from the last.
  await withSandbox(async (sandbox) => {
    await sandbox.reset();
    console.log(name, await BENCHMARKS[name](sandbox));
  });
}
