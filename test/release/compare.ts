import { readFileSync } from 'node:fs';

/** Every release's table must still open. Printed output and the API surface are kept only for the latest. */
export const RELEASES = ['da5cb7e', '0637078', '1feb99a'];
export const LATEST = RELEASES.at(-1);

/** A file that `record.ts` wrote on a release. With `played`, its random ids become those of that play. */
export function released(release, name, played) {
  const read = (file) => readFileSync(`test/release/${release}/${file}.json`, 'utf8');
  const recordedIds = played ? JSON.parse(read(name === 'controls' ? name : 'table')).generatedIds : [];
  const translated = recordedIds.reduce(
    (text, id, index) => text.replaceAll(id, played.generatedIds[index]),
    read(name),
  );
  return JSON.parse(translated);
}

const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{3})?Z/g;
const EPOCH_TIME = /(?<=:)(\d{10}|\d{13})(?=[,}])/g;
const MONTH = 31 * 86_400_000;

/**
 * Moves a recording's times so that it was made just now. The CLI and the API server read the real clock, so a
 * recorded snooze or pause would otherwise expire with the calendar. A number that is further than a month from the
 * recording, such as a cluster's creation time or an account id, stays.
 */
export function movedToNow(recording) {
  const shift = Math.floor((Date.now() - recording.at) / 1000) * 1000;
  const move = (time) => (Math.abs(time - recording.at) < MONTH ? time + shift : time);
  const moved = JSON.stringify(recording)
    .replace(ISO_TIME, (text, milliseconds) => {
      const time = new Date(move(Date.parse(text))).toISOString();
      return milliseconds ? time : time.replace('.000', '');
    })
    .replace(EPOCH_TIME, (digits) => (digits.length === 13 ? move(Number(digits)) : move(digits * 1000) / 1000));
  return JSON.parse(moved);
}

/**
 * What `current` lacks of `before`, as paths. It may have more keys and more elements, in any order.
 * Under the keys in `byTypeOnly`, values may differ.
 */
export function lostFrom(before, current, byTypeOnly = [], path = '') {
  const key = path.replaceAll('[]', '').split('.').at(-1);
  const typeOf = (value) => (Array.isArray(value) ? 'array' : typeof value);
  if (typeOf(before) !== typeOf(current)) return [`${path} was ${typeOf(before)} and is ${typeOf(current)}`];
  // A key at the top is a command line, and `run` is also the name of a field.
  if (byTypeOnly.includes(key) && path !== `.${key}`) return [];
  if (Array.isArray(before)) {
    return before.flatMap((element) => {
      const attempts = current.map((candidate) => lostFrom(element, candidate, byTypeOnly, `${path}[]`));
      return attempts.sort((a, b) => a.length - b.length)[0] ?? [`${path} lost ${JSON.stringify(element)}`];
    });
  }
  if (typeof before === 'object')
    return Object.keys(before).flatMap((name) => lostFrom(before[name], current[name], byTypeOnly, `${path}.${name}`));
  return before === current ? [] : [`${path} was ${before} and is ${current}`];
}
