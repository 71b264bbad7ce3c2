// Every config key is declared here and nowhere else. After a change, run `npm run generate` and update
// docs/configuration.md. `validate` prints the keys in the order of this file.
import { mapValues } from 'es-toolkit';
import * as z from 'zod';
import {
  omitNulls,
  optional,
  refusingNull,
  type Setting,
  section,
  type Values,
  withDefault,
  withRules,
} from './setting.js';
import {
  addressList,
  awsTags,
  duration,
  durationOrOff,
  expected,
  flag,
  labelSelector,
  listOf,
  mode,
  namespacedName,
  namespaceName,
  possiblyEmptyListOf,
  region,
  text,
  wholeNumber,
} from './value-types.js';

export const CLUSTER_ARN = /^arn:(aws[\w-]*):eks:([a-z0-9-]+):(\d{12}):cluster\/([A-Za-z0-9][\w-]{0,99})$/;
export const ROLE_ARN = /^arn:(aws[\w-]*):iam::(\d{12}):role\/[\w+=,.@/-]+$/;
export const CLUSTER_NAME = /^[A-Za-z0-9][\w-]{0,99}$/;
export const CLUSTER_TAG = /^[\p{L}\p{N}_.:/=+@ -]{1,256}$/u;

export const DEFAULT_PROBE_NAMESPACE = 'ingress-warden';

const clusterNameOrArn = text(
  new RegExp(`${CLUSTER_NAME.source}|${CLUSTER_ARN.source}`),
  "the EKS cluster's name or ARN",
);
const clusterNamePattern = text(
  /^(?=.{1,100}$)[\w?-]*(\*[\w?-]*){0,3}$/,
  "a cluster's name, with up to three * for any text",
);
const clusterTag = text(CLUSTER_TAG, "the cluster's name in the tags of its load balancers");
const roleArn = text(ROLE_ARN, 'a role ARN, such as arn:aws:iam::111122223333:role/warden');
const externalId = text(/^[\w+=,.@:/-]{2,1224}$/, 'two or more letters, digits or +=,.@:/-');

/** The keys of one entry in `status.classes`. */
export const classKeys = {
  publishService: optional(
    namespacedName('Service'),
    'none',
    'The Service whose address the controller publishes, as namespace/name.',
  ),
  addresses: optional(addressList, 'none', 'Fixed host names or IP addresses, which override `publishService`.'),
  lease: optional(namespacedName('Lease'), 'none', "The controller's own Lease, as namespace/name, for diagnosis."),
  namespaces: optional(listOf(namespaceName, 'namespace'), 'all', 'The namespaces that the controller watches.'),
  namespaceSelector: optional(
    labelSelector,
    'all',
    'The labels of the namespaces that the controller watches, such as `team=shop`.',
  ),
  classless: withDefault(flag, false, 'Also serve Ingresses that name no class.'),
};

export type ClassConfig = Values<typeof classKeys>;

const ingressClass = withRules(section(classKeys), [
  {
    isMet: (entry) => Boolean(entry.publishService ?? entry.addresses),
    error: 'has no source of addresses; add publishService or addresses',
  },
  {
    isMet: (entry) => !(entry.namespaces && entry.namespaceSelector),
    error: 'has both namespaces and namespaceSelector; keep the one that the controller uses',
  },
]);

function refuseSecondClassless(classes: Record<string, ClassConfig>, context: z.RefinementCtx): void {
  const [first, second] = Object.keys(classes).filter((name) => classes[name]?.classless);
  if (second)
    context.addIssue({
      code: 'custom',
      path: [second, 'classless'],
      message: `"${first}" is classless too; keep it on one class`,
    });
}

const classesByName: Setting<Record<string, ClassConfig>> = {
  parameter: z
    .record(
      z.string().regex(/^[A-Za-z0-9][\w./-]{0,252}$/),
      ingressClass.parameter,
      expected('one entry for each ingress class, under its name'),
    )
    .superRefine(refuseSecondClassless),
  stored: z.record(z.string(), ingressClass.stored),
  print: (classes) => mapValues(classes, ingressClass.print),
  withoutNulls: (written) => omitNulls(written, () => ingressClass),
  propType: 'Record<string, IngressClassSettings>',
};

/** The keys that cluster parameters and fleet parameters have in common. */
const sharedKeys = {
  roleArn: optional(roleArn, 'none', 'The role to assume, for a cluster in another account.'),
  externalId: optional(
    externalId,
    'none',
    'The external id to send when assuming `roleArn` or one of `cleanup.dnsRoles`.',
  ),
  status: section({
    mode: withDefault(refusingNull(mode), 'enforce', 'Whether Ingress status is repaired.'),
    repairAfter: withDefault(duration, '1m', 'How long the controller gets to write the address itself.'),
    stallAfter: optional(
      duration,
      'five times `repairAfter`',
      'How long the controller may leave work undone before it is reported as stalled.',
    ),
    takeOver: withDefault(flag, false, 'Also replace an address that another Service still publishes.'),
    discover: withDefault(flag, false, "Also serve the ingress classes discovered from the cluster's workloads."),
    services: withDefault(flag, false, "Also repair the status of the AWS Load Balancer Controller's Services."),
    gateways: withDefault(flag, false, 'Also put back the addresses that a controller gave a Gateway.'),
    classes: withDefault(
      classesByName,
      {},
      "The ingress classes to serve, by name. The AWS Load Balancer Controller's Ingresses need no entry.",
    ),
  }),
  heal: section({
    mode: withDefault(mode, 'observe', 'Whether a controller with no working leader is restarted.'),
    dataPlane: withDefault(flag, false, 'Also restart a controller whose pods carry traffic.'),
    cooldown: withDefault(duration, '30m', 'The minimum time between two remedies for one controller.'),
  }),
  probe: section({
    every: optional(
      durationOrOff,
      '`5m` when `heal.mode` is `enforce`, otherwise `off`',
      'How often each controller is probed, or `off`.',
    ),
    namespace: withDefault(namespaceName, DEFAULT_PROBE_NAMESPACE, 'The namespace for probes. The grant creates it.'),
  }),
  page: withDefault(flag, true, "With false, the cluster's findings are announced but never page."),
  cleanup: section({
    mode: withDefault(mode, 'observe', 'Whether load balancers are deleted.'),
    stuckAfter: withDefault(duration, '30m', 'How long a deletion may hang before the warden finishes it.'),
    orphanGrace: withDefault(duration, '1h', 'How long a stack must stay orphaned before it may be deleted.'),
    maxOrphans: withDefault(wholeNumber, 5, 'With more orphaned stacks than this at once, none is deleted.'),
    busyAbove: withDefault(wholeNumber, 100, 'A load balancer with more requests or flows an hour is in use.'),
    afterClusterDeletion: withDefault(flag, false, 'Also clean up after EKS reports that the cluster is deleted.'),
    dnsRoles: withDefault(
      possiblyEmptyListOf(roleArn, 'role ARN'),
      [],
      "Roles with which to read other accounts' Route 53 and CloudFront too.",
    ),
    ignoreUnreadDns: withDefault(
      flag,
      false,
      'Delete orphaned stacks although external-dns writes where the warden cannot read.',
    ),
  }),
};

export const clusterKeys = {
  name: optional(clusterNameOrArn, 'the id', "The EKS cluster's name or ARN."),
  fleet: optional(
    text(/^[\w.-]+$/, "a fleet's id, such as ci"),
    'none',
    'The fleet whose settings this cluster starts from.',
  ),
  region: optional(region, "the warden's region", "The EKS cluster's region."),
  clusterTag: optional(clusterTag, 'the name', 'The cluster name that the AWS Load Balancer Controller is given.'),
  ...sharedKeys,
};

const match = section(
  {
    tags: optional(awsTags, 'any tags', 'Tags that a cluster must all have.'),
    names: optional(
      listOf(clusterNamePattern, 'name'),
      'any name',
      "Patterns such as `ci-*`. A cluster's name must match one.",
    ),
  },
  'Which clusters to enrol. Give `tags`, `names` or both; with both, a cluster must match both.',
);

export const fleetKeys = {
  match: withRules(refusingNull(match), [
    {
      isMet: ({ tags = {}, names }) => names !== undefined || Object.keys(tags).length > 0,
      error: "is empty; add tags or names. To enrol every cluster, write names: ['*']",
    },
  ]),
  regions: optional(listOf(region, 'region'), "the warden's region", 'The regions in which to look for clusters.'),
  ...sharedKeys,
};

export const clusterParameter = section(clusterKeys);
export const fleetParameter = section(fleetKeys);
