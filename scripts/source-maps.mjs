import { readFileSync, writeFileSync } from 'node:fs';
import { decode, encode } from '@jridgewell/sourcemap-codec';

/** Node parses a source map at every cold start. The bundled libraries would make it thirty times the size. */
export function dropLibrariesFrom(path) {
  const map = JSON.parse(readFileSync(path, 'utf8'));
  const isOurs = (segment) => segment?.length > 1 && !map.sources[segment[1]].includes('node_modules');
  const ownSegments = (line) =>
    line.flatMap((segment, index) => {
      if (isOurs(segment)) return [segment];
      // A segment with only a column says that the code from there on has no source.
      return index === 0 || isOurs(line[index - 1]) ? [[segment[0]]] : [];
    });
  const lines = decode(map.mappings).map(ownSegments);
  const kept = { sources: [], names: [] };
  const renumber = (list, index) => {
    const known = kept[list].indexOf(map[list][index]);
    return known >= 0 ? known : kept[list].push(map[list][index]) - 1;
  };
  for (const segment of lines.flat()) {
    if (segment.length > 1) segment[1] = renumber('sources', segment[1]);
    if (segment.length > 4) segment[4] = renumber('names', segment[4]);
  }
  writeFileSync(path, JSON.stringify({ version: 3, ...kept, mappings: encode(lines) }));
}
