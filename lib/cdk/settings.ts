// Generated from lib/config/schema.ts by `npm run generate`. Do not edit.

/** `observe` is a dry run that reports what the warden would do; `enforce` does it. */
export type ModeSetting = 'off' | 'observe' | 'enforce';

/** One entry in `status.classes`. Give `publishService` or `addresses`. */
export interface IngressClassSettings {
  /**
   * The Service whose address the controller publishes, as namespace/name.
   * @default - none
   */
  readonly publishService?: string;
  /**
   * Fixed host names or IP addresses, which override `publishService`.
   * @default - none
   */
  readonly addresses?: string[];
  /**
   * The controller's own Lease, as namespace/name, for diagnosis.
   * @default - none
   */
  readonly lease?: string;
  /**
   * The namespaces that the controller watches.
   * @default - all
   */
  readonly namespaces?: string[];
  /**
   * The labels of the namespaces that the controller watches, such as `team=shop`.
   * @default - all
   */
  readonly namespaceSelector?: string;
  /**
   * Also serve Ingresses that name no class.
   * @default false
   */
  readonly classless?: boolean;
}

/** The keys of a fleet parameter, which enrols every active EKS cluster that matches. */
export interface FleetSettings extends Omit<ClusterSettings, 'name' | 'fleet' | 'region' | 'clusterTag'> {
  /** Which clusters to enrol. Give `tags`, `names` or both; with both, a cluster must match both. */
  readonly match: {
    /**
     * Tags that a cluster must all have.
     * @default - any tags
     */
    readonly tags?: Record<string, string>;
    /**
     * Patterns such as `ci-*`. A cluster's name must match one.
     * @default - any name
     */
    readonly names?: string[];
  };
  /**
   * The regions in which to look for clusters.
   * @default - the warden's region
   */
  readonly regions?: string[];
}

/** The keys of a cluster parameter; see docs/configuration.md. Durations are written like `90s` or `1h30m`. */
export interface ClusterSettings {
  /**
   * The EKS cluster's name or ARN.
   * @default - the id
   */
  readonly name?: string;
  /**
   * The fleet whose settings this cluster starts from.
   * @default - none
   */
  readonly fleet?: string;
  /**
   * The EKS cluster's region.
   * @default - the warden's region
   */
  readonly region?: string;
  /**
   * The cluster name that the AWS Load Balancer Controller is given.
   * @default - the name
   */
  readonly clusterTag?: string;
  /**
   * The role to assume, for a cluster in another account.
   * @default - none
   */
  readonly roleArn?: string;
  /**
   * The external id to send when assuming `roleArn` or one of `cleanup.dnsRoles`.
   * @default - none
   */
  readonly externalId?: string;
  readonly status?: {
    /**
     * Whether Ingress status is repaired.
     * @default 'enforce'
     */
    readonly mode?: ModeSetting;
    /**
     * How long the controller gets to write the address itself.
     * @default '1m'
     */
    readonly repairAfter?: string;
    /**
     * How long the controller may leave work undone before it is reported as stalled.
     * @default - five times `repairAfter`
     */
    readonly stallAfter?: string;
    /**
     * Also replace an address that another Service still publishes.
     * @default false
     */
    readonly takeOver?: boolean;
    /**
     * Also serve the ingress classes discovered from the cluster's workloads.
     * @default false
     */
    readonly discover?: boolean;
    /**
     * Also repair the status of the AWS Load Balancer Controller's Services.
     * @default false
     */
    readonly services?: boolean;
    /**
     * Also put back the addresses that a controller gave a Gateway.
     * @default false
     */
    readonly gateways?: boolean;
    /**
     * The ingress classes to serve, by name. The AWS Load Balancer Controller's Ingresses need no entry.
     * @default {}
     */
    readonly classes?: Record<string, IngressClassSettings>;
  };
  readonly heal?: {
    /**
     * Whether a controller with no working leader is restarted.
     * @default 'observe'
     */
    readonly mode?: ModeSetting;
    /**
     * Also restart a controller whose pods carry traffic.
     * @default false
     */
    readonly dataPlane?: boolean;
    /**
     * The minimum time between two remedies for one controller.
     * @default '30m'
     */
    readonly cooldown?: string;
  };
  readonly probe?: {
    /**
     * How often each controller is probed, or `off`.
     * @default - `5m` when `heal.mode` is `enforce`, otherwise `off`
     */
    readonly every?: string;
    /**
     * The namespace for probes. The grant creates it.
     * @default 'ingress-warden'
     */
    readonly namespace?: string;
  };
  /**
   * With false, the cluster's findings are announced but never page.
   * @default true
   */
  readonly page?: boolean;
  readonly cleanup?: {
    /**
     * Whether load balancers are deleted.
     * @default 'observe'
     */
    readonly mode?: ModeSetting;
    /**
     * How long a deletion may hang before the warden finishes it.
     * @default '30m'
     */
    readonly stuckAfter?: string;
    /**
     * How long a stack must stay orphaned before it may be deleted.
     * @default '1h'
     */
    readonly orphanGrace?: string;
    /**
     * With more orphaned stacks than this at once, none is deleted.
     * @default 5
     */
    readonly maxOrphans?: number;
    /**
     * A load balancer with more requests or flows an hour is in use.
     * @default 100
     */
    readonly busyAbove?: number;
    /**
     * Also clean up after EKS reports that the cluster is deleted.
     * @default false
     */
    readonly afterClusterDeletion?: boolean;
    /**
     * Roles with which to read other accounts' Route 53 and CloudFront too.
     * @default []
     */
    readonly dnsRoles?: string[];
    /**
     * Delete orphaned stacks although external-dns writes where the warden cannot read.
     * @default false
     */
    readonly ignoreUnreadDns?: boolean;
  };
}
