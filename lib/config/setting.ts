import { isPlainObject, mapValues, omitBy } from 'es-toolkit';
import { closest } from 'fastest-levenshtein';
import * as z from 'zod';

/** A config key, a section of keys or a type of value, in each form that the config takes. */
export interface Setting<Value = unknown> {
  /** Parses the value as a user writes it in an SSM parameter, such as `1h30m`. */
  parameter: z.ZodType<Value>;
  /** Checks the parsed value when a queue message or a cluster record is read back, such as 5400000. */
  stored: z.ZodType<Value>;
  /** Turns the parsed value back into what a user would write. */
  print(value: Value): unknown;
  /** Removes the nested keys whose value is null. Terraform's `optional()` writes a null for a key that is left out. */
  withoutNulls?(written: unknown): unknown;
  /** Set for a key whose null stays an error. */
  refusesNull?: true;
  /** The TypeScript type in the construct's props, or the keys of a section. */
  propType: string | Keys;
  /** The doc comment in the construct's props. */
  description?: string;
  /** The text after `@default` in that doc comment. */
  defaultTag?: string;
}

/** The narrower `stored` makes the key optional in `Values`. */
export interface OptionalSetting<Value> extends Setting<Value | undefined> {
  stored: z.ZodOptional<z.ZodType<Value>>;
}

export type Keys = Record<string, Setting>;

type StoredShape<Section extends Keys> = { [Key in keyof Section]: Section[Key]['stored'] };

/** The parsed values of a section's keys. */
export type Values<Section extends Keys> = z.output<z.ZodObject<StoredShape<Section>>>;

/** Declares a key with a fixed default, which is given as a user would write it. */
export function withDefault<Value>(type: Setting<Value>, written: unknown, description: string): Setting<Value> {
  return {
    ...type,
    parameter: type.parameter.prefault(written).describe(description),
    stored: type.stored.prefault(type.parameter.parse(written)),
    description,
    defaultTag: typeof written === 'string' ? `'${written}'` : JSON.stringify(written),
  };
}

/** Declares a key with no fixed default. `whenUnset` tells the user what applies instead, such as "all". */
export function optional<Value>(type: Setting<Value>, whenUnset: string, description: string): OptionalSetting<Value> {
  return {
    parameter: type.parameter.optional().describe(`${description} Default: ${whenUnset}.`),
    stored: type.stored.optional(),
    print: (value) => (value === undefined ? undefined : type.print(value)),
    propType: type.propType,
    description,
    defaultTag: `- ${whenUnset}`,
  };
}

/** Keeps a null in or under this key an error, because leaving the key out would make the warden do more. */
export const refusingNull = <Value>(setting: Setting<Value>): Setting<Value> => ({
  ...setting,
  refusesNull: true,
  withoutNulls: undefined,
});

/** Implements `withoutNulls` for an object. An unknown key stays, whatever its value, so that a typo is still reported. */
export function omitNulls(written: unknown, settingOf: (key: string) => Setting | undefined): unknown {
  if (!isPlainObject(written)) return written;
  const isLeftOut = (value: unknown, key: PropertyKey): boolean => {
    const setting = settingOf(String(key));
    return value === null && setting !== undefined && !setting.refusesNull;
  };
  return mapValues(omitBy(written, isLeftOut), (value, key) => settingOf(String(key))?.withoutNulls?.(value) ?? value);
}

export const storedShape = <Section extends Keys>(keys: Section): StoredShape<Section> =>
  mapValues(keys, ({ stored }) => stored) as StoredShape<Section>;

function unknownKeyMessage(key: string, known: string[]): string {
  if (key.includes(':'))
    return 'looks like JSON whose quotes the shell removed; put the value in single quotes, or pass it as file://NAME';
  return `unknown key; did you mean "${closest(key, known)}"? The keys here are ${known.join(', ')}`;
}

/**
 * Groups keys into an object. A section that is missing takes the defaults of its keys.
 * An unknown key is an error in a parameter. A stored config drops the key, which a newer release may have added.
 */
export function section<Section extends Keys>(keys: Section, description?: string): Setting<Values<Section>> {
  const names = Object.keys(keys);
  const object = z.strictObject(
    mapValues(keys, ({ parameter }) => parameter),
    {
      error: (issue) =>
        issue.code === 'unrecognized_keys'
          ? unknownKeyMessage(issue.keys[0] ?? '', names)
          : `must hold keys such as "${names[0]}: …"; check the quotes, and the space after each colon`,
    },
  );
  const stored: z.ZodType<Values<Section>> = z.object(storedShape(keys));
  return {
    parameter: z.preprocess((value) => value ?? {}, object).prefault({}) as z.ZodType<Values<Section>>,
    stored: stored.prefault({}),
    print: (values: Record<string, unknown>) => mapValues(keys, (setting, key) => setting.print(values[String(key)])),
    withoutNulls: (written) => omitNulls(written, (key) => (Object.hasOwn(keys, key) ? keys[key] : undefined)),
    propType: keys,
    description,
  };
}

interface Rule<Value> {
  isMet(value: Value): boolean;
  error: string;
}

/** Adds rules that span the keys of a section. A rule is checked only in a parameter, and only if no error came before. */
export function withRules<Value>(setting: Setting<Value>, rules: Rule<Value>[]): Setting<Value> {
  let { parameter } = setting;
  for (const { isMet, error } of rules)
    parameter = parameter.refine(isMet, { error, when: ({ issues }) => issues.length === 0 });
  return { ...setting, parameter };
}
