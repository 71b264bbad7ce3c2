import { entryOf } from '../../lib/findings/catalogue/index.js';
import { KubeError } from '../../lib/kube/errors.js';
import { RECONCILERS } from '../../lib/operator/run.js';
import { jobsOf } from '../../lib/runtime/jobs.js';
import { CLOUD_WRITES, KUBE_WRITES } from './clients.js';
import { seeded } from './kernel.js';
import { PROBE_WRITES } from './probes.js';

// Knowing less never makes the warden do more. From one world and one stored state, a run is played with every read
// allowed, and again with one kind of read denied. Neither changes the world, so the simulation goes on undisturbed.

const HARMLESS_WRITES = ['recordEvent', ...PROBE_WRITES];

/** Each of the paged lists is a kind of read of its own. */
const kindOf = ({ side, name, args }) => `${side} ${name}${name === 'list' ? ` ${args[0]}` : ''}`;

const denialOf = ({ side, name }) =>
  side === 'cloud' ? Object.assign(new Error('denied'), { name: 'AccessDenied' }) : new KubeError(name, 403, 'denied');

/**
 * An approval can say "delete although this cannot be read". The warden obeys it while the read fails, and drops it if
 * the read works and shows a use. That is the approver's own decision, so the comparison leaves such approvals out.
 */
const overridesFailedRead = ({ sk, body }) =>
  sk.startsWith('approval#') && JSON.parse(body).guards.some((guard) => /^(unasked|unreadable)-/.test(guard));

/** Plays one run on a copy of the table and a clock of its own. Its writes are noted, and not made. */
async function playAside(warden, reconciler, denied) {
  const [reads, writes] = [new Set(), new Set()];
  let slept = 0;
  const sleep = async (duration) => {
    slept += duration;
  };
  const table = warden.world.table.copy((item) => !overridesFailedRead(item));
  const aside = Object.assign(Object.create(warden), {
    world: Object.assign(Object.create(warden.world), { table }),
    kernel: { now: () => warden.kernel.now() + slept, sleep },
    checks: { call: (_call, perform) => perform() },
  });
  function around(call, perform) {
    const { side, name, args } = call;
    if (side === 'table') return perform();
    if ([...CLOUD_WRITES, ...KUBE_WRITES].includes(name)) {
      if (!HARMLESS_WRITES.includes(name)) writes.add(`${name} ${JSON.stringify(args.slice(0, 2))}`);
      return { result: side === 'cloud' ? 'gone' : 'done' };
    }
    reads.add(kindOf(call));
    if (kindOf(call) === denied) throw denialOf(call);
    return perform();
  }
  const [job] = jobsOf(warden.fleet, []);
  const { findings } = await RECONCILERS[reconciler](aside.platform({ skew: () => 0, around }), job);
  return { reads: [...reads], writes, findings };
}

/** A stack has one finding at a time, so the one that says that a denied read holds it takes the place of any other. */
const carriesOn = (finding, other) =>
  other.id === finding.id || (other.object === finding.object && ['leak-held', 'deletion-held'].includes(other.kind));

/** Returns a function to call between two ticks. Now and then it denies a few kinds of read, and tells `checks`. */
export function denialsOf(warden, checks, seed, reconcilers, { denialRate = 0.15 } = {}) {
  const random = seeded(~seed);
  checks.done.denials = 0;
  return async () => {
    if (!random.chance(denialRate)) return;
    // What the last actions set off must be over, or the world would change between the two runs.
    await warden.kernel.runFor(0);
    for (const reconciler of reconcilers) {
      const allowed = await playAside(warden, reconciler);
      // A failure of the run itself rightly gives way to the finding about the denial.
      const lasting = allowed.findings.filter(
        ({ kind, since }) => Date.parse(since) < warden.kernel.now() && entryOf(kind).check !== 'access',
      );
      if (allowed.reads.length === 0) continue;
      for (const kind of new Set([1, 2, 3].map(() => random.pick(allowed.reads)))) {
        const denied = await playAside(warden, reconciler, kind);
        if (allowed.writes.size + lasting.length > 0) checks.done.denials++;
        for (const write of denied.writes)
          if (!allowed.writes.has(write)) checks.fail(`more with less: without ${kind}, ${write.slice(0, 200)}`);
        for (const finding of lasting)
          if (!denied.findings.some((other) => carriesOn(finding, other)))
            checks.fail(`closed by a denial: without ${kind}, ${finding.kind} on ${finding.object}`);
      }
    }
  };
}
