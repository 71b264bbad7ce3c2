// Runs the executable once for each message, and replies with what it printed and its exit status.
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';

const [node, , executable] = process.argv;
let runs = 0;

process.on('disconnect', () => process.exit());
process.on('message', async (args) => {
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    process[name].write = (text, done) => {
      output[name] += text;
      done?.();
      return true;
    };
  process.argv = [node, executable, ...args];

  // The reply waits until a process of its own would have ended, so a command that leaves a timer running still hangs.
  process.channel.unref();
  const wouldExit = once(process, 'beforeExit');
  await import(`${pathToFileURL(executable)}?run=${++runs}`);
  await wouldExit;
  process.channel.ref();

  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.removeAllListeners(signal);
  for (const name of ['stdout', 'stderr']) process[name].removeAllListeners('error');
  process.send({ code: process.exitCode, ...output });
});
