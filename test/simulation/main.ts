// npm run simulate -- [COUNT] [FIRST_SEED] [SIMULATION…]. A single seed is traced.

import { availableParallelism } from 'node:os';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { SIMULATIONS } from './simulations.js';

/** Seeds are independent, so each core takes every nth. */
async function playAll(count, first, names) {
  const step = Math.min(availableParallelism(), count);
  const total = {};
  let [played, failed, slowest] = [0, 0, 0];
  function note({ seed, violations, ticks, done }) {
    for (const [name, amount] of Object.entries(done)) total[name] = (total[name] ?? 0) + amount;
    slowest = Math.max(slowest, ticks);
    if (++played % 10_000 === 0) console.error(`${played} seeds played`);
    if (violations.length === 0) return;
    failed++;
    console.log(
      `${violations[0]}\n  replay with: ${['npm run simulate -- 1', seed, ...process.argv.slice(4)].join(' ')}`,
    );
  }
  const share = (_, index) =>
    new Promise((resolve, reject) => {
      const workerData = { from: first + index, to: first + count, step, names };
      new Worker(new URL(import.meta.url), { workerData }).on('message', note).on('error', reject).on('exit', resolve);
    });
  await Promise.all(Array.from({ length: step }, share));
  console.log(total, `converged within ${slowest} ticks`);
  console.log(`${played - failed} passed, ${failed} failed`);
  process.exitCode = played - failed === count ? 0 : 1;
}

if (isMainThread) {
  const [count = 1000, first = 1] = process.argv.slice(2, 4).map(Number);
  const names = process.argv.length > 4 ? process.argv.slice(4) : ['cleanup', 'healing', 'identity'];
  if (!(Number.isInteger(count) && count > 0 && Number.isInteger(first) && names.every((name) => name in SIMULATIONS)))
    throw new Error(`usage: npm run simulate -- [COUNT] [FIRST_SEED] [${Object.keys(SIMULATIONS).join('] [')}]`);
  await playAll(count, first, names);
} else {
  const { from, to, step, names } = workerData;
  for (let seed = from; seed < to; seed += step) {
    const crashed = (error) => ({ violations: [error.stack], ticks: 0, done: {} });
    const options = to - from === 1 && step === 1 ? { print: console.log } : {};
    const results = [];
    for (const name of names) results.push(await SIMULATIONS[name](seed, options).catch(crashed));
    parentPort.postMessage({
      seed,
      ticks: Math.max(...results.map(({ ticks = 0 }) => ticks)),
      violations: results.flatMap(({ violations }) => violations),
      done: Object.assign({}, ...results.map(({ done }) => done)),
    });
  }
}
