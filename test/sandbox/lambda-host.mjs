// Stands in for the Lambda runtime: loads one bundle, and calls its handler with the sandbox's time.
import { pathToFileURL } from 'node:url';

const realNow = Date.now;
const { handler } = await import(pathToFileURL(process.argv[2]));

let peak = 0;

process.on('disconnect', () => process.exit());
process.on('message', async ({ event, ahead }) => {
  // Sampled, because on Linux maxRSS starts from the parent's size.
  const sampling = setInterval(() => {
    peak = Math.max(peak, process.memoryUsage.rss());
  }, 20);
  const before = process.cpuUsage();
  Date.now = () => realNow() + ahead;
  const ending = await handler(event).then(
    (result) => ({ result }),
    (error) => ({ error: error.stack }),
  );
  clearInterval(sampling);
  const { user, system } = process.cpuUsage(before);
  process.stdout.write(
    `${JSON.stringify({ ending, cpu: user + system, peak: Math.max(peak, process.memoryUsage.rss()) })}\n`,
  );
});
