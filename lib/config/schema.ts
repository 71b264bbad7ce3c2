import { isIP } from 'node:net';
import { closest } from 'fastest-levenshtein';
import * as z from 'zod';
import { parseDuration } from './duration.js';
import { DEFAULT_PROBE_NAMESPACE } from './model.js';

const DNS_NAME = /^(?=.{1,253}$)[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$/;
export const CLUSTER_ARN = /^arn:(aws[\w-]*):eks:([a-z0-9-]+):(\d{12}):cluster\/([A-Za-z0-9][\w-]{0,99})$/;
export const ROLE_ARN = /^arn:(aws[\w-]*):iam::(\d{12}):role\/[\w+=,.@/-]+$/;
export const CLUSTER_NAME = /^[A-Za-z0-9][\w-]{0,99}$/;

const trimmed = (value: unknown): unknown => (typeof value === 'string' ? value.trim() : value);
const folded = (value: unknown): unknown => (typeof value === 'string' ? value.trim().toLowerCase() : value);
const expected = (fix: string): { error: (issue: { input?: unknown }) => string } => ({
  error: ({ input }) => `${input === null ? 'an empty value' : JSON.stringify(input)} is not valid; write ${fix}`,
});

function unknownKey(key: string, known: string[]): string {
  if (key.includes(':'))
    return 'looks like JSON whose quotes the shell removed; put the value in single quotes, or pass it as file://NAME';
  return `unknown key; did you mean "${closest(key, known)}"? The keys here are ${known.join(', ')}`;
}

function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const object = z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? unknownKey(issue.keys[0] ?? '', Object.keys(shape))
        : `must hold keys such as "${Object.keys(shape)[0]}: …"; check the quotes, and the space after each colon`,
  });
  return z.preprocess((value) => value ?? {}, object).prefault({});
}

const text = (pattern: RegExp, fix: string): z.ZodType<string> =>
  z.preprocess(trimmed, z.string(expected(fix)).regex(pattern, expected(fix)));

// `false` is what YAML 1.1 tools make of `off`. `true` could be either other mode, so it is refused.
const mode = z.preprocess(
  (value) => (value === false || folded(value) === 'false' ? 'off' : folded(value)),
  z.enum(['off', 'observe', 'enforce'], expected('off, observe or enforce')),
);

const flag = z.preprocess(
  (value) => (folded(value) === 'true' || folded(value) === 'false' ? folded(value) === 'true' : value),
  z.boolean(expected('true or false')),
);

const wholeNumber = z.preprocess(
  (value) => (typeof value === 'string' && /^\s*\d+\s*$/.test(value) ? Number(value) : value),
  z.int(expected('a whole number, such as 5')).min(0),
);

function toDuration(value: string, context: z.RefinementCtx): number {
  const parsed = parseDuration(value);
  if (parsed !== undefined) return parsed;
  const message = /^\s*[\d.]+\s*$/.test(value)
    ? `${value} has no unit; write ${value.trim()}s, ${value.trim()}m or ${value.trim()}h`
    : `"${value}" is not a duration; write it like 90s, 30m, 1h30m or 2d`;
  context.addIssue({ code: 'custom', message });
  return z.NEVER;
}

const duration = z.string(expected('a duration, such as 90s or 1h30m')).transform(toDuration);

const durationOrOff = z.preprocess(
  (value) => (value === false || folded(value) === 'false' ? 'off' : value),
  z
    .string(expected('off, or a duration such as 5m'))
    .transform((value, context) => (folded(value) === 'off' ? ('off' as const) : toDuration(value, context))),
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

const namespaced = (kind: string): z.ZodType<string> =>
  text(/^[a-z0-9][a-z0-9-]*\/[a-z0-9][a-z0-9.-]*$/, `the ${kind} with its namespace, as namespace/name`);

const listOf = (item: z.ZodType<string>, what: string): z.ZodType<string[]> =>
  z.preprocess(
    (value) => (typeof value === 'string' ? value.split(',') : value),
    z.array(item, expected(`a list of ${what}s`)).min(1, expected(`at least one ${what}, or leave the key out`)),
  );

const namespaceName = text(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, "a namespace's name, in lower case");

const LABEL_KEY = String.raw`[\w./-]+`;
const LABEL_TERM = String.raw`(!\s*${LABEL_KEY}|${LABEL_KEY}(\s*(==?|!=)\s*[\w.-]*|\s+(in|notin)\s*\([\w\s.,-]*\))?)`;
const labelSelector = text(
  new RegExp(String.raw`^${LABEL_TERM}(\s*,\s*${LABEL_TERM})*$`),
  'a label selector as kubectl takes it, such as team=shop',
);

const ingressClass = section({
  publishService: namespaced('Service').optional().describe('The Service whose address the controller publishes.'),
  addresses: z
    .preprocess(
      (value) => (typeof value === 'string' ? [value] : value),
      z.array(address, expected('a list of addresses')).min(1, expected('at least one address')),
    )
    .optional()
    .describe('Fixed host names or IP addresses.'),
  lease: namespaced('Lease').optional().describe("The controller's own Lease, for diagnosis."),
  namespaces: listOf(namespaceName, 'namespace')
    .optional()
    .describe('The namespaces that the controller watches. Default: all.'),
  namespaceSelector: labelSelector.optional().describe('The labels of the namespaces that the controller watches.'),
  classless: flag.default(false).describe('Also serve Ingresses that name no class.'),
})
  .refine((entry) => entry.publishService ?? entry.addresses, {
    error: 'has no source of addresses; add publishService or addresses',
    when: ({ issues }) => issues.length === 0,
  })
  .refine((entry) => !(entry.namespaces && entry.namespaceSelector), {
    error: 'has both namespaces and namespaceSelector; keep the one that the controller uses',
    when: ({ issues }) => issues.length === 0,
  });

const classes = z
  .preprocess(
    (value) => value ?? {},
    z.record(
      z.string().regex(/^[A-Za-z0-9][\w./-]{0,252}$/),
      ingressClass,
      expected('one entry for each ingress class, under its name'),
    ),
  )
  .superRefine((entries, context) => {
    const [first, second] = Object.keys(entries).filter((name) => entries[name]?.classless);
    if (second)
      context.addIssue({
        code: 'custom',
        path: [second, 'classless'],
        message: `"${first}" is classless too; keep it on one class`,
      });
  });

const region = text(/^[a-z]{2,4}(-[a-z]+)+-\d+$/, 'a region, such as eu-west-1');

/** The keys that a cluster's and a fleet's parameter have in common. */
const sharedKeys = {
  roleArn: text(ROLE_ARN, 'a role ARN, such as arn:aws:iam::111122223333:role/warden')
    .optional()
    .describe('The role to assume, for a cluster in another account.'),
  externalId: text(/^[\w+=,.@:/-]{2,1224}$/, 'two or more letters, digits or +=,.@:/-')
    .optional()
    .describe('The external id that the role asks for.'),
  status: section({
    mode: mode.default('enforce').describe('Whether Ingress status is repaired.'),
    repairAfter: duration.prefault('1m').describe('How long the controller gets to write the address itself.'),
    stallAfter: duration
      .optional()
      .describe(
        'How long work may lie unanswered before the controller is called stalled. Default: five times repairAfter.',
      ),
    takeOver: flag.default(false).describe('Also replace an address that another Service still publishes.'),
    discover: flag.default(false).describe("Also serve the classes that the cluster's workloads show."),
    services: flag.default(false).describe("Also repair the status of the AWS Load Balancer Controller's Services."),
    classes: classes.prefault({}).describe('The ingress classes to look after, by name.'),
  }),
  heal: section({
    mode: mode.default('observe').describe('Whether a controller with no working leader is restarted.'),
    dataPlane: flag.default(false).describe('Also restart a controller whose pods carry traffic.'),
    cooldown: duration.prefault('30m').describe('The least time between two remedies for one controller.'),
  }),
  probe: section({
    every: durationOrOff
      .optional()
      .describe('How often each controller is probed, or off. Default: 5m when heal.mode is enforce.'),
    namespace: namespaceName.default(DEFAULT_PROBE_NAMESPACE).describe('Where probes are made. The grant creates it.'),
  }),
  page: flag.default(true).describe('With false, its findings are announced and never page.'),
  cleanup: section({
    mode: mode.default('observe').describe('Whether load balancers are deleted.'),
    stuckAfter: duration.prefault('30m').describe('How long a deletion may hang before the warden finishes it.'),
    orphanGrace: duration.prefault('1h').describe('How long a stack must stay ownerless.'),
    maxOrphans: wholeNumber.default(5).describe('With more ownerless stacks than this at once, none is deleted.'),
    busyAbove: wholeNumber.default(100).describe('Requests or flows an hour that mean "in use".'),
    afterClusterDeletion: flag.default(false).describe('Sweep up when EKS says that the cluster is gone.'),
  }),
};

export const parameterSchema = section({
  name: text(new RegExp(`${CLUSTER_NAME.source}|${CLUSTER_ARN.source}`), "the EKS cluster's name or ARN")
    .optional()
    .describe('The EKS cluster, by name or ARN. Default: the id.'),
  region: region.optional().describe("Default: the warden's region."),
  clusterTag: text(/^[\p{L}\p{N}_.:/=+@ -]{1,256}$/u, "the cluster's name in the tags of its load balancers")
    .optional()
    .describe('The cluster name that the AWS Load Balancer Controller is given. Default: the name.'),
  ...sharedKeys,
});

// YAML makes a boolean of a tag value such as true.
const tagValue = z.preprocess(
  (value) => (typeof value === 'boolean' ? String(value) : trimmed(value)),
  z.string(expected("the tag's value")),
);

export const fleetSchema = section({
  match: section({
    tags: z
      .record(z.string(), tagValue, expected('one entry for each tag, such as purpose: ci'))
      .optional()
      .describe('Tags that a cluster must all have.'),
    names: listOf(
      text(/^(?=.{1,100}$)[\w?-]*(\*[\w?-]*){0,3}$/, "a cluster's name, with up to three * for any text"),
      'name',
    )
      .optional()
      .describe("Patterns, of which a cluster's name must match one."),
  }).refine(({ tags = {}, names }) => names ?? Object.keys(tags).length > 0, {
    error: "is empty; add tags or names. To enrol every cluster, write names: ['*']",
    when: ({ issues }) => issues.length === 0,
  }),
  regions: listOf(region, 'region').optional().describe("Default: the warden's region."),
  ...sharedKeys,
});
