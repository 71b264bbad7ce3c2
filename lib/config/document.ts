import { type ParseError, parse as parseJsonc, stripComments } from 'jsonc-parser';
import type { Document, YAMLError } from 'yaml';
import { isPair, isScalar, parseDocument, visit } from 'yaml';
import { messageOf } from '../util/text.js';
import { ConfigError } from './model.js';

/** The size limit of an advanced-tier SSM parameter. */
export const MAX_PARAMETER_BYTES = 8192;

const CURLY_QUOTE = /[“”‘’]/;
/** Spaces other than the plain one, and characters with no width. Web pages and chat tools add both. */
const INVISIBLE = /(?! )[\p{Zs}\p{Cf}]/gu;

function refuse(message: string, key = ''): never {
  throw new ConfigError([{ key: key || '(value)', message }]);
}

export function requireParameterSize(bytes: number): void {
  if (bytes > MAX_PARAMETER_BYTES)
    refuse(`is longer than ${MAX_PARAMETER_BYTES} bytes, the most that SSM holds; shorten it`);
}

const normalised = (text: string): string => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

/** Turns the text of a parameter into plain data. Numbers stay as typed, so that `007` keeps its zeros. */
export function parseDocumentText(text: string): unknown {
  requireParameterSize(Buffer.byteLength(text));
  return namingInvisibles(text, (each) => parseYamlOrJson(each, { maxAliasCount: 50 }));
}

/** Like `parseDocumentText`, for text that holds many parameters. SSM's limit applies to each of them, not to the text. */
export const parseCollectionText = (text: string): unknown =>
  // A CloudFormation stack has at most 500 resources, and each parameter may use the same anchor.
  namingInvisibles(text, (each) => parseYamlOrJson(each, { maxAliasCount: 500 }));

/**
 * Calls `parse`. If that fails because of a character that nobody can see, the error names the character and its place.
 * The character is at fault when the text without it is valid, or fails in another way.
 */
export function namingInvisibles<T>(text: string, parse: (text: string) => T): T {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const lines = normalised(text).split('\n');
    const index = lines.findIndex((line) => !line.trimStart().startsWith('#') && line.search(INVISIBLE) >= 0);
    const line = lines[index];
    if (line === undefined) throw error;
    try {
      parse(text.replace(INVISIBLE, (character) => (/\p{Zs}/u.test(character) ? ' ' : '')));
    } catch (otherwise) {
      if (messageOf(otherwise) === error.message) throw error;
    }
    const column = line.search(INVISIBLE);
    const code = line.codePointAt(column)?.toString(16).toUpperCase().padStart(4, '0');
    return refuse(
      `has ${code === '00A0' ? 'a no-break space' : 'an invisible character'} (U+${code}) at line ${index + 1}, column ${column + 1}; retype it, and any others, as a plain space or nothing`,
    );
  }
}

/** The YAML parser also reads JSON, once its comments and tabs are replaced. Other text is returned unchanged. */
function asYaml(text: string): string {
  const errors: ParseError[] = [];
  parseJsonc(text, errors, { allowTrailingComma: true });
  return errors.length === 0 ? stripComments(text, ' ').replaceAll('\t', ' ') : text;
}

function parseYamlOrJson(typed: string, limits: { maxAliasCount: number }): unknown {
  const text = normalised(typed);
  const fence = text.split('\n').findIndex((line) => /^\s*(```|~~~)/.test(line));
  if (fence >= 0) refuse(`has a Markdown code fence at line ${fence + 1}; remove the fence's lines`);
  try {
    const document = parseDocument(asYaml(text), { uniqueKeys: false, merge: true, logLevel: 'error' });
    const [syntaxError] = [...document.errors, ...document.warnings];
    if (syntaxError)
      refuse(
        `is neither JSON nor YAML: ${syntaxError.message.split('\n')[0]?.replace(/:$/, '')}; ${fixFor(syntaxError, text)}`,
      );
    checkAndKeepText(document);
    // YAML that lost its line breaks can become one long comment. Applying the defaults would drop its `mode: observe`.
    return document.toJS(limits) ?? refuse('is empty or only a comment; write {} for the defaults');
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    if (/^Merge sources/.test(messageOf(error))) refuse('has a << that names no section; write it like <<: *base');
    return refuse(`is nested too deeply or repeats aliases too often (${messageOf(error)}); write the values out`);
  }
}

function fixFor({ code }: YAMLError, text: string): string {
  if (CURLY_QUOTE.test(text)) return 'replace the curly quotes with straight ones';
  if (code === 'TAB_AS_INDENT') return 'indent with spaces';
  if (code === 'MULTIPLE_DOCS') return 'keep one document, and remove the --- line';
  if (['BAD_ALIAS', 'TAG_RESOLVE_FAILED', 'BAD_SCALAR_START'].includes(code))
    return 'put a value that starts with a sign such as * or ! in quotes';
  return 'correct the syntax there';
}

const pathOf = (nodes: readonly unknown[]): string[] =>
  nodes.filter(isPair).map(({ key }) => (isScalar(key) ? (key.source ?? '') : String(key)));

/** Refuses what YAML would misread, and undoes YAML's conversion of values that are text. */
function checkAndKeepText(document: Document): void {
  const seenPaths = new Set<string>();
  visit(document, {
    Pair(_, pair, ancestors) {
      if (!isScalar(pair.key)) refuse('has a key that is not plain text; put it in quotes, and check the braces');
      const path = pathOf([...ancestors, pair]);
      if (path.includes('__proto__')) refuse('is not a valid key; remove it', path.join('.'));
      if (seenPaths.has(path.join('\n'))) refuse('appears twice; keep one of the two', path.join('.'));
      seenPaths.add(path.join('\n'));
    },
    Alias(_, alias, ancestors) {
      const target = alias.resolve(document);
      const key = pathOf(ancestors).join('.');
      const typed = `*${alias.source}`;
      if (!target)
        refuse(`YAML reads ${typed} as an alias, and no anchor has that name; if it is text, write '${typed}'`, key);
      if (ancestors.includes(target)) refuse(`${typed} is inside its own anchor; write the values out`, key);
    },
    Scalar(position, scalar, ancestors) {
      const path = pathOf(ancestors);
      // The parser marks the merge key << with a symbol.
      const isKey = position === 'key' && typeof scalar.value !== 'symbol';
      // AWS compares tags letter by letter, so `True` is not `true`.
      const isTagValue = typeof scalar.value === 'boolean' && path.includes('tags');
      if (isKey || isTagValue || typeof scalar.value === 'number') scalar.value = scalar.source;
      if (CURLY_QUOTE.test(String(scalar.value)))
        refuse('has curly quotes; replace them with straight ones (")', path.join('.'));
    },
  });
}
