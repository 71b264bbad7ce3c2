/** A seeded generator (mulberry32), with the choices that the simulation makes from it. `given` fixes some of the named ones. */
export function seeded(seed, given = {}) {
  let state = seed >>> 0;
  const next = () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(next() * limit);
  const pick = (items) => items[below(items.length)];
  return {
    below,
    pick,
    chance: (probability) => next() < probability,
    choose: (name, items) => given[name] ?? pick(items),
  };
}

/** Virtual time. It moves only when everything that can run has run, so a seed replays exactly. */
export class Kernel {
  time = Date.UTC(2030, 0, 1);
  timers = [];

  now = () => this.time;

  sleep = (duration) =>
    new Promise((wake) => {
      const at = this.time + duration;
      this.timers.splice(this.timers.findLastIndex((timer) => timer.at <= at) + 1, 0, { at, wake });
    });

  async runFor(duration) {
    const end = this.time + duration;
    for (;;) {
      await new Promise(setImmediate);
      if (!(this.timers[0]?.at <= end)) break;
      const { at, wake } = this.timers.shift();
      this.time = at;
      wake();
    }
    this.time = end;
  }
}
