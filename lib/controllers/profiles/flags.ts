import { compact } from 'es-toolkit';
import type { Container } from '../../kube/workload-model.js';

/** True when a value still has a `$(VARIABLE)` reference, as it does when it comes from a Secret or a ConfigMap. */
export const isUnresolved = (value: unknown): boolean => JSON.stringify(value ?? '').includes('$(');

/** A container's flags, as Go's flag packages read them: `--name=value`, `-name value` or a bare `--name`. */
export class Flags {
  constructor(
    private readonly container: Container,
    /** Returns the environment variable that sets a flag, for a controller that reads flags from variables. */
    private readonly variableOf: (flag: string) => string | undefined = () => undefined,
    /** The boolean flags that `isOn` was asked about, and whose value cannot be read from the workload. */
    readonly unresolvedSwitches = new Set<string>(),
  ) {}

  withVariables(variableOf: (flag: string) => string): Flags {
    return new Flags(this.container, variableOf, this.unresolvedSwitches);
  }

  /** True when a flag is not set, but a variable from `envFrom`, which we cannot see, could set it. */
  mayBeSetByEnvFrom(name: string): boolean {
    const variable = this.variableOf(name);
    return (
      variable !== undefined &&
      !this.has(name) &&
      this.container.envFromPrefixes.some((prefix) => variable.startsWith(prefix))
    );
  }

  has(name: string): boolean {
    return this.values(name).length > 0;
  }

  /** Returns the flag's last value. An empty value counts as unset. */
  get(name: string): string | undefined {
    return this.values(name).at(-1) || undefined;
  }

  /** Returns the values of a list flag, whether they are comma-separated or the flag is repeated. */
  list(name: string): string[] | undefined {
    const items = this.values(name).flatMap((value) => value.split(',').map((item) => item.trim()));
    return items.some(Boolean) ? items.filter(Boolean) : undefined;
  }

  /** Returns a boolean flag's value, or undefined if unset. A boolean flag never consumes the next argument. */
  isOn(name: string): boolean | undefined {
    const value = this.given(name).at(-1);
    const text = value ? (value.inline ?? 'true') : this.variable(name);
    if (text === undefined) return undefined;
    if (isUnresolved(this.expand(text))) this.unresolvedSwitches.add(name);
    return /^(1|t|true)$/i.test(this.expand(text));
  }

  private given(name: string): { inline?: string; next: string }[] {
    const { args } = this.container;
    return args.flatMap((arg, index) => {
      const [, flag, inline] = /^--?([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
      const next = args[index + 1] ?? '';
      return flag?.toLowerCase() === name ? [{ inline, next: next.startsWith('-') ? '' : next }] : [];
    });
  }

  private variable(name: string): string | undefined {
    return this.container.env[this.variableOf(name) ?? ''];
  }

  private values(name: string): string[] {
    const given = this.given(name).map(({ inline, next }) => inline ?? next);
    return (given.length > 0 ? given : compact([this.variable(name)])).map((value) => this.expand(value));
  }

  /** Fills in `$(VARIABLE)`, as the kubelet does. */
  private expand(value: string): string {
    return value.replace(/\$\((\w+)\)/g, (whole, variable: string) => this.container.env[variable] ?? whole);
  }
}

/** Returns the name of the program that a container starts, skipping an init process such as tini. */
export function programOf({ args }: Container): string {
  const [first = ''] = args.filter((arg) => !/^(--|(.*\/)?(dumb-init|tini))$/.test(arg));
  return first.startsWith('-') ? '' : (first.split('/').at(-1) ?? '');
}
