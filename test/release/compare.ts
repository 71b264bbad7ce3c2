import { readFileSync } from 'node:fs';

export const RELEASES = ['da5cb7e', '0637078'];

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
