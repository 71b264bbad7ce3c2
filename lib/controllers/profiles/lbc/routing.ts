import { isSubset, xor } from 'es-toolkit';
import * as z from 'zod';
import type { Listener, ListenerRule } from '../../../aws/model.js';
import type { Ingress, Route } from '../../../kube/model.js';

// Predicts the listener rules that LBC creates for an Ingress. A rule's tags do not name its Ingress, so rules are
// matched to Ingresses by their conditions.

const PREFIX = 'alb.ingress.kubernetes.io';

const values = z
  .object({ values: z.array(z.string()).nullish(), regexvalues: z.array(z.string()).nullish() })
  .nullish();
const conditionsSchema = z.array(
  z.looseObject({ field: z.string(), hostheaderconfig: values, pathpatternconfig: values }),
);

const part = z.string().optional();
const redirectSchema = z.object({ host: part, path: part, port: part, protocol: part, query: part });
const actionSchema = z.looseObject({ redirectconfig: redirectSchema.optional() });

const listenPortsSchema = z.array(z.record(z.string(), z.number()));

/**
 * Parses a JSON annotation, or returns undefined if LBC would reject it. Keys are lower-cased, because Go matches JSON
 * keys case-insensitively and users write both forms.
 */
function parseAnnotation<T>({ annotations }: Ingress, key: string, schema: z.ZodType<T>): T | undefined {
  const lowerKeys = (_key: string, value: unknown): unknown =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).map(([name, inner]) => [name.toLowerCase(), inner]))
      : value;
  try {
    return schema.parse(JSON.parse(annotations[`${PREFIX}/${key}`] ?? '', lowerKeys));
  } catch {
    return undefined;
  }
}

/** The rule that LBC derives from one route of an Ingress, with its `conditions` and `actions` annotations. */
export interface WantedRule {
  hosts: string[];
  /** For each path of the route, the patterns that LBC may have derived. Any one of them shows that it was deployed. */
  paths: string[][];
  otherConditions: { field: string }[];
  action?: z.infer<typeof actionSchema>;
}

function patternsOf({ path = '', pathType }: Route): string[] {
  if (pathType === 'Exact') return [path];
  if (pathType === 'Prefix') return [`${path.replace(/\/$/, '')}/*`];
  // In regex mode LBC drops the first character.
  return [path, path.slice(1)];
}

function wantedRuleOf(ingress: Ingress, route: Route): WantedRule {
  const conditions = parseAnnotation(ingress, `conditions.${route.service}`, conditionsSchema) ?? [];
  const valuesOf = (field: string, key: 'hostheaderconfig' | 'pathpatternconfig'): string[] =>
    conditions
      .filter((condition) => condition.field === field)
      .flatMap((condition) => [...(condition[key]?.values ?? []), ...(condition[key]?.regexvalues ?? [])]);
  return {
    hosts: [...(route.host ? [route.host] : []), ...valuesOf('host-header', 'hostheaderconfig')],
    paths: [
      ...(route.path ? [patternsOf(route)] : []),
      ...valuesOf('path-pattern', 'pathpatternconfig').map((path) => [path]),
    ],
    otherConditions: conditions.filter(({ field }) => field !== 'host-header' && field !== 'path-pattern'),
    action: parseAnnotation(ingress, `actions.${route.service}`, actionSchema),
  };
}

export const wantedRulesOf = (ingress: Ingress): WantedRule[] =>
  ingress.routes.map((route) => wantedRuleOf(ingress, route));

/** True when an Ingress's default backend is an action, which has no target group to identify it by. */
export const hasDefaultAction = (ingress: Ingress): boolean =>
  ingress.defaultBackend !== undefined && wantedRuleOf(ingress, ingress.defaultBackend).action !== undefined;

const lower = (names: string[]): string[] => names.map((name) => name.toLowerCase());

const hasHosts = (rule: ListenerRule, { hosts }: WantedRule): boolean => isSubset(lower(rule.hosts), lower(hosts));

const hasPaths = (rule: ListenerRule, { paths }: WantedRule): boolean =>
  paths.every((patterns) => patterns.some((pattern) => rule.paths.includes(pattern)));

/** True when a listener rule has the hosts and paths of a wanted rule, whatever its other conditions are. */
export function hasHostsAndPaths(rule: ListenerRule, wanted: WantedRule): boolean {
  const hostsMatch = wanted.hosts.length > 0 ? hasHosts(rule, wanted) : rule.hosts.length === 0;
  const pathsMatch = wanted.paths.length > 0 ? hasPaths(rule, wanted) : rule.paths.every((path) => path === '/*');
  return !rule.isDefault && hostsMatch && pathsMatch;
}

const implementsRule = (rule: ListenerRule, wanted: WantedRule): boolean =>
  hasHostsAndPaths(rule, wanted) &&
  xor(
    rule.otherConditions,
    wanted.otherConditions.map(({ field }) => field),
  ).length === 0;

/** LBC leaves out a redirect that would loop, as the legacy `ssl-redirect` action does on an HTTPS listener. */
function redirectsToItself({ port, protocol }: Listener, wanted: WantedRule): boolean {
  const redirect = wanted.action?.redirectconfig;
  const isUnchanged = (value: string | undefined, ...same: string[]): boolean =>
    value === undefined || same.includes(value);
  return (
    redirect !== undefined &&
    isUnchanged(redirect.host, '#{host}', ...wanted.hosts) &&
    isUnchanged(redirect.path, '/#{path}', ...wanted.paths.flat()) &&
    isUnchanged(redirect.port, '#{port}', String(port)) &&
    isUnchanged(redirect.protocol, '#{protocol}', protocol) &&
    isUnchanged(redirect.query, '#{query}')
  );
}

/** LBC also leaves out a rule that an earlier redirect would always match first. */
function shadows(rule: ListenerRule, wanted: WantedRule): boolean {
  const allHosts = rule.hosts.length === 0 || (wanted.hosts.length > 0 && hasHosts(rule, wanted));
  const allPaths =
    rule.paths.length === 0 || rule.paths.includes('/*') || (wanted.paths.length > 0 && hasPaths(rule, wanted));
  return rule.redirects && !rule.isDefault && rule.otherConditions.length === 0 && allHosts && allPaths;
}

function isRouted(listeners: Listener[], wanted: WantedRule): boolean {
  if (listeners.some(({ rules }) => rules.some((rule) => implementsRule(rule, wanted)))) return true;
  const omitsRule = (listener: Listener): boolean =>
    redirectsToItself(listener, wanted) || listener.rules.some((rule) => shadows(rule, wanted));
  return listeners.length > 0 && listeners.every(omitsRule);
}

export const describeWantedRule = ({ hosts, paths }: WantedRule): string =>
  `${hosts.join(',') || '*'}${paths.map(([pattern]) => pattern).join(',')}`;

/** Returns the routes of an Ingress that the listeners do not implement. A host without paths needs no rule. */
export function unroutedBy(all: Listener[], ingress: Ingress): string[] {
  const ports = parseAnnotation(ingress, 'listen-ports', listenPortsSchema)?.flatMap((entry) => Object.values(entry));
  const listeners = all.filter(({ port }) => ports?.includes(port) ?? true);
  if (listeners.length === 0) return ['any of its ports'];
  const wanted = wantedRulesOf(ingress);
  if (wanted.length > 0 || !ingress.defaultBackend)
    return wanted.filter((rule) => !isRouted(listeners, rule)).map(describeWantedRule);
  const answersByDefault = listeners.some(({ rules }) => rules.some((rule) => rule.isDefault && rule.answers));
  return answersByDefault || hasDefaultAction(ingress) ? [] : ['the default backend'];
}
