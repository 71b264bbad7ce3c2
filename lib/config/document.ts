import { type ParseError, parse as parseJsonc, stripComments } from 'jsonc-parser';
import { isPair, isScalar, parseDocument, visit } from 'yaml';
import { messageOf } from '../util/text.js';
import { ConfigError } from './model.js';

/** The size limit of an advanced-tier SSM parameter. */
const MAX_BYTES = 8192;

function refuse(message: string, key = '(value)'): never {
  throw new ConfigError([{ key, message }]);
}

/** The YAML parser also reads JSON, once its comments and tabs are replaced. Other text is returned unchanged. */
function asYaml(text: string): string {
  const errors: ParseError[] = [];
  parseJsonc(text, errors, { allowTrailingComma: true });
  return errors.length === 0 ? stripComments(text, ' ').replaceAll('\t', ' ') : text;
}

/** Turns the text of a parameter into plain data. Numbers stay as typed, so that `007` keeps its zeros. */
export function parseDocumentText(value: string): unknown {
  if (Buffer.byteLength(value) > MAX_BYTES)
    refuse(`is longer than ${MAX_BYTES} bytes, the most that SSM holds; shorten it`);
  try {
    return parseYamlOrJson(value.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'));
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    return refuse(`is nested too deeply or repeats aliases too often (${messageOf(error)}); write the values out`);
  }
}

function parseYamlOrJson(text: string): unknown {
  const document = parseDocument(asYaml(text), { uniqueKeys: false, logLevel: 'error' });
  const [syntaxError] = [...document.errors, ...document.warnings];
  if (syntaxError) {
    const hint = /[“”‘’]/.test(text) ? 'replace the curly quotes with straight ones' : 'correct the syntax there';
    refuse(`is neither JSON nor YAML: ${syntaxError.message.split('\n')[0]?.replace(/:$/, '')}; ${hint}`);
  }
  const seenPaths = new Set<string>();
  visit(document, {
    Pair(_, pair, ancestors) {
      if (!isScalar(pair.key)) refuse('has a key that is not plain text; check the quotes and braces');
      const path = [...ancestors.filter(isPair), pair].map(({ key }) => String(key));
      if (path.includes('__proto__')) refuse('is not a valid key; remove it', path.join('.'));
      if (seenPaths.has(path.join('\n'))) refuse('appears twice; keep one of the two', path.join('.'));
      seenPaths.add(path.join('\n'));
    },
    Scalar(_, scalar, ancestors) {
      if (typeof scalar.value === 'number') scalar.value = scalar.source;
      if (!/[“”‘’]/.test(String(scalar.value))) return;
      refuse(
        'has curly quotes; replace them with straight ones (")',
        ancestors
          .filter(isPair)
          .map(({ key }) => String(key))
          .join('.') || undefined,
      );
    },
  });
  // YAML that lost its line breaks can become one long comment. Applying the defaults would drop its `mode: observe`.
  return document.toJS({ maxAliasCount: 50 }) ?? refuse('is empty or only a comment; write {} for the defaults');
}
