// The types that a config key can have. Each type accepts common variations in spelling, and its errors say what to write.
import { isIP } from 'node:net';
import * as z from 'zod';
import { formatDuration } from '../util/time.js';
import { parseDuration } from './duration.js';
import type { Setting } from './setting.js';

const DNS_NAME = /^(?=.{1,253}$)[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$/;

const trimmed = (value: unknown): unknown => (typeof value === 'string' ? value.trim() : value);
const lowerCased = (value: unknown): unknown => (typeof value === 'string' ? value.trim().toLowerCase() : value);

/** YAML 1.1 tools turn `off` into `false`, so `false` is read as `off`. */
const isFalse = (value: unknown): boolean => value === false || lowerCased(value) === 'false';

/** Zod options for an error that shows the invalid value and says what to write instead. */
export const expected = (fix: string): { error: (issue: { input?: unknown }) => string } => ({
  error: ({ input }) => `${input === null ? 'an empty value' : JSON.stringify(input)} is not valid; write ${fix}`,
});

/** A type whose parsed value is printed unchanged. */
function plain<Value>(propType: string, stored: z.ZodType<Value>, parameter: z.ZodType<Value>): Setting<Value> {
  return { parameter, stored, print: (value) => value, propType };
}

export const text = (pattern: RegExp, fix: string): Setting<string> =>
  plain('string', z.string(), z.preprocess(trimmed, z.string(expected(fix)).regex(pattern, expected(fix))));

export const MODES = ['off', 'observe', 'enforce'] as const;

// `true` is refused, because it could mean either `observe` or `enforce`.
export const mode = plain(
  'ModeSetting',
  z.enum(MODES),
  z.preprocess(
    (value) => (isFalse(value) ? 'off' : lowerCased(value)),
    z.enum(MODES, expected('off, observe or enforce')),
  ),
);

export const flag = plain(
  'boolean',
  z.boolean(),
  z.preprocess(
    (value) => (lowerCased(value) === 'true' || lowerCased(value) === 'false' ? lowerCased(value) === 'true' : value),
    z.boolean(expected('true or false')),
  ),
);

// Programs write 5 as 5.0. More zeros are refused, because 5.000 is five thousand in much of Europe.
export const wholeNumber = plain(
  'number',
  z.number(),
  z.preprocess(
    (value) => (typeof value === 'string' && /^\s*\d+(\.0)?\s*$/.test(value) ? Number(value) : value),
    z.int(expected('a whole number, such as 5')).min(0),
  ),
);

function toMilliseconds(value: string, context: z.RefinementCtx): number {
  const parsed = parseDuration(value);
  if (parsed !== undefined) return parsed;
  const message = /^\s*[\d.]+\s*$/.test(value)
    ? `${value} has no unit; write ${value.trim()}s, ${value.trim()}m or ${value.trim()}h`
    : `"${value}" is not a duration; write it like 90s, 30m, 1h30m or 2d`;
  context.addIssue({ code: 'custom', message });
  return z.NEVER;
}

/** Written like `1h30m`, and parsed into milliseconds. */
export const duration: Setting<number> = {
  parameter: z.string(expected('a duration, such as 90s or 1h30m')).transform(toMilliseconds),
  stored: z.number(),
  print: formatDuration,
  propType: 'string',
};

export const durationOrOff: Setting<number | 'off'> = {
  parameter: z.preprocess(
    (value) => (isFalse(value) ? 'off' : value),
    z
      .string(expected('off, or a duration such as 5m'))
      .transform((value, context) => (lowerCased(value) === 'off' ? 'off' : toMilliseconds(value, context))),
  ),
  stored: z.union([z.number(), z.literal('off')]),
  print: (value) => (value === 'off' ? value : formatDuration(value)),
  propType: 'string',
};

const splitAtCommas = (value: unknown): unknown => (typeof value === 'string' ? value.split(',') : value);

/** A list, which may also be written as one string with commas. `noun` names an item in error messages. */
export const listOf = (item: Setting<string>, noun: string): Setting<string[]> =>
  plain(
    'string[]',
    z.array(item.stored),
    z.preprocess(
      splitAtCommas,
      z
        .array(item.parameter, expected(`a list of ${noun}s`))
        .min(1, expected(`at least one ${noun}, or leave the key out`)),
    ),
  );

/** Like `listOf`, for a key whose default is the empty list. */
export const possiblyEmptyListOf = (item: Setting<string>, noun: string): Setting<string[]> =>
  plain(
    'string[]',
    z.array(item.stored),
    z.preprocess(splitAtCommas, z.array(item.parameter, expected(`a list of ${noun}s`))),
  );

const isAddress = (value: string): boolean =>
  isIP(value) ? !value.includes('%') : DNS_NAME.test(value) && !/^[\d.]+$/.test(value);

/** The API server stores IPv6 in its short form, and takes host names only in lower case with no final dot. */
const canonicalAddress = (value: string): string =>
  isIP(value) === 6 && !value.includes('%')
    ? new URL(`http://[${value}]`).hostname.slice(1, -1)
    : value.toLowerCase().replace(/\.$/, '');

const address = z
  .string(expected('a host name or an IP address'))
  .transform((value) => canonicalAddress(value.trim()))
  .refine(isAddress, expected('a host name or an IP address, with no scheme or port'));

export const addressList = plain(
  'string[]',
  z.array(z.string()),
  z.preprocess(
    (value) => (typeof value === 'string' ? [value] : value),
    z.array(address, expected('a list of addresses')).min(1, expected('at least one address')),
  ),
);

export const namespacedName = (kind: string): Setting<string> =>
  text(/^[a-z0-9][a-z0-9-]*\/[a-z0-9][a-z0-9.-]*$/, `the ${kind} with its namespace, as namespace/name`);

export const namespaceName = text(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, "a namespace's name, in lower case");

const LABEL_KEY = String.raw`[\w./-]+`;
// The spaces after = belong to the value. If an empty value could take them too, each term would double the backtracking.
const LABEL_TERM = String.raw`(!\s*${LABEL_KEY}|${LABEL_KEY}(\s*(==?|!=)(\s*[\w.-]+)?|\s+(in|notin)\s*\([\w\s.,-]*\))?)`;
export const labelSelector = text(
  new RegExp(String.raw`^${LABEL_TERM}(\s*,\s*${LABEL_TERM})*$`),
  'a label selector as kubectl takes it, such as team=shop',
);

export const region = text(/^[a-z]{2,4}(-[a-z]+)+-\d+$/, 'a region, such as eu-west-1');

const tagValue = z.preprocess(trimmed, z.string(expected("the tag's value, in quotes")));

export const awsTags = plain(
  'Record<string, string>',
  z.record(z.string(), z.string()),
  z.record(z.string(), tagValue, expected('one entry for each tag, such as purpose: ci')),
);
