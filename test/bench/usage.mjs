// Preloaded into the executable, to print what the process used as the last line of its stderr.
import { writeSync } from 'node:fs';

let peak = 0;
const sample = () => {
  peak = Math.max(peak, process.memoryUsage.rss());
};

// Sampled, because on Linux maxRSS starts from the parent's size.
setInterval(sample, 20).unref();
process.on('exit', () => {
  sample();
  const { user, system } = process.cpuUsage();
  const used = { cpuSeconds: Math.round((user + system) / 1e5) / 10, peakMb: Math.round(peak / 1e6) };
  writeSync(2, `\n${JSON.stringify(used)}`);
});
