import { write } from '../lib/cli/output/terminal.js';
import { findPrograms } from './sandbox/programs.js';
import { standInStage } from './sandbox/stand-in-stage.js';
import { withSandbox } from './sandbox/standalone.js';
import { simulatedStage } from './simulation/stage.js';
import { STORIES } from './stories/index.js';

const say = (...lines) => write(process.stdout, lines);
const labelled = (style, label, lines) =>
  say(
    ...lines.map((line, index) => [
      '   ',
      [style, (index === 0 ? label : '').padEnd(8)],
      ...(typeof line === 'string' ? [line] : line),
    ]),
  );
/** A word that is longer than a line, such as the JSON in a command, stays whole. */
const wrap = (text) => text.match(/\S.{0,84}(?=\s|$)|\S+/g).map((line) => [['dim', `    ${line}`]]);

const show = {
  broken: (lines) => labelled('red', 'broken', lines),
  did: (when, actions, findings) =>
    labelled('bold', 'warden', [
      `${when}:`,
      ...actions.map(({ type, object, detail }) => [
        ['green', `  ✔ ${type}`],
        type === 'deleted' ? ` ${detail}` : ` ${object}: ${detail}`,
      ]),
      ...findings.flatMap(({ kind, object, summary, next }) => [
        [['yellow', `  ! ${kind}`], ` ${object}`],
        ...wrap(`${summary.split('. ')[0].replace(/\.$/, '')}. ${next}`),
      ]),
    ]),
  after: (lines) => labelled('green', 'after', lines),
};

/** `world` says what the stories were played on. */
async function play(nextStage, world) {
  const stories = Object.values(STORIES);
  const scenarios = [...new Set(stories.map(({ scenario }) => scenario))];
  for (const { scenario, program, story, play } of stories) {
    const title = `${scenarios.indexOf(scenario) + 1}. ${scenario}: ${program} `;
    say(
      '',
      [
        ['bold', title],
        ['dim', '─'.repeat(94 - title.length)],
      ],
      `   ${story}`,
      '',
    );
    await play(await nextStage(), show);
  }
  say(
    '',
    ...[...new Map(stories.map(({ scenario, ending }) => [ending, [['bold', scenario.padEnd(16)], ending]])).values()],
    '',
    world,
    'Every "broken" and "after" line was read back from that cluster and account. The controllers were stand-ins.',
    'npm run test:controllers plays the same stories beside the real programs.',
  );
}

say([['bold', 'ingress-warden'], ': five ways that an ingress controller fails, and what the warden does about each.']);
const { programs, missing } = findPrograms();
if (programs) {
  say([
    [
      'dim',
      "Starting kube-apiserver, etcd and an AWS emulator for the stack's own Lambda bundles. A tick is one minute.",
    ],
  ]);
  await withSandbox(
    (sandbox) =>
      play(
        () => sandbox.reset().then(() => standInStage(sandbox)),
        'This ran on a real Kubernetes API server and an AWS emulator.',
      ),
    { programs },
  );
} else {
  say(
    [['yellow', missing]],
    'Playing on the simulated world instead: the real reconcilers, with the cluster and AWS in memory.',
  );
  await play(simulatedStage, 'This ran on the simulated world: a cluster and an AWS account in memory.');
}
