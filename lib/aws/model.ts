import type { FailedRead } from '../util/read.js';
import type { ExtraSettings } from './backup.js';

export type Tags = Record<string, string>;

export interface LoadBalancer {
  /** The ARN. */
  id: string;
  name: string;
  type: 'application' | 'network' | 'gateway' | 'classic';
  /** In lower case. */
  dnsName: string;
  vpcId: string;
  failed: boolean;
  internetFacing: boolean;
  zones: string[];
  securityGroups: string[];
  /** The IP addresses that were chosen for the load balancer. AWS-assigned addresses show only on its ENIs. */
  addresses: string[];
  isDualStack: boolean;
  createdAt?: number;
  /** As AWS described it, for the backup. */
  raw: unknown;
}

export interface TargetGroup {
  /** The ARN. */
  id: string;
  name: string;
  vpcId?: string;
  targetType: string;
  /** The ports that the target group sends traffic and health checks to. */
  ports: number[];
  loadBalancers: string[];
  raw: unknown;
}

export interface SecurityRule {
  direction: 'ingress' | 'egress';
  protocol: string;
  fromPort?: number;
  toPort?: number;
  /** A security group id, a CIDR block or a prefix list id. */
  peer: string;
  description?: string;
}

export interface SecurityGroup {
  id: string;
  vpcId: string;
  name: string;
  description: string;
  tags: Tags;
  rules: SecurityRule[];
}

export interface NetworkInterface {
  id: string;
  description: string;
  tags: Tags;
  securityGroups: string[];
  /** The private, public and IPv6 addresses. */
  addresses: string[];
  /** True when the interface is `available`, has no attachment, and is not managed by an AWS service. */
  detached: boolean;
}

export interface ListenerRule {
  hosts: string[];
  paths: string[];
  /** The fields of the rule's conditions, other than host and path. */
  otherConditions: string[];
  isDefault: boolean;
  redirects: boolean;
  /** False for a fixed 404 response, which the controller uses where nothing is routed. */
  answers: boolean;
  targetGroups: string[];
}

export interface Listener {
  port: number;
  protocol: string;
  rules: ListenerRule[];
  /** Set when AWS refused to list an NLB's rules. */
  unreadRules?: FailedRead;
  raw: unknown;
}

export interface Target {
  id: string;
  port?: number;
  zone?: string;
  quicServerId?: string;
  /** Also true when the target fails its health check but may still be serving traffic. */
  healthy: boolean;
  /** Set while ELB has no verdict: the target is new, its checks are off, or ELB itself has failed. */
  isHealthUnknown?: true;
}

export interface EndpointService {
  id: string;
  loadBalancers: string[];
}

/** A time series with one value per minute; minutes without traffic are missing. */
export type Series = { at: number; value: number }[];

export interface Traffic {
  /** Requests or new flows that went to a target. */
  forwarded: Series;
  /** Requests that the load balancer answered itself: redirects, fixed responses and its own errors. */
  answered: Series;
  newFlows: Series;
  activeFlows: Series;
}

export interface HostedZone {
  id: string;
  name: string;
}

/** A Route 53 record set. */
export interface DnsRecord {
  /** As Route 53 returns it: with a trailing dot, and `*` as `\052`. */
  name: string;
  type: string;
  setIdentifier?: string;
  /** The name that an alias or a CNAME points at. */
  target?: string;
  values: string[];
}

export interface CloudFrontOrigin {
  /** Not set for a VPC origin that no distribution of its own account uses. Another account's may. */
  distribution?: string;
  vpcOriginId?: string;
  domainName: string;
  /** Set for a VPC origin, which is bound to this load balancer whatever its `domainName` is. */
  endpointArn?: string;
}

export interface AutoScalingGroup {
  name: string;
  /** The ARNs of the group's target groups, and the names of its Classic load balancers. */
  attachedTo: string[];
}

/** "Not found" counts as `gone`. */
export type DeleteResult = { result: 'gone' } | { result: 'in-use' | 'refused'; reason: string };

/** An EKS cluster, as DescribeCluster returns it. */
export interface Cluster {
  /** Distinguishes a re-created cluster from an earlier one of the same name. */
  createdAt: number;
  status: string;
  vpcId: string;
  tags?: Tags;
  endpoint?: string;
  certificate?: string;
  /** How long the API server keeps Events, in milliseconds. Not set if EKS does not say. */
  eventTtl?: number;
}

/** True while a cluster is being created or deleted, when its API server may fail in any way. */
export const isInTransition = ({ status }: Cluster): boolean => ['CREATING', 'PENDING', 'DELETING'].includes(status);

/** Reads one account and region. A method that lists returns the complete list or throws, never a partial list. */
export interface CloudReader {
  /** Undefined when EKS knows no such cluster. */
  cluster(name: string): Promise<Cluster | undefined>;
  clusterNames(): Promise<string[]>;
  /**
   * Tags of load balancers and target groups by ARN, from the Resource Groups Tagging API. The API is cheap, but lags
   * and lists deleted resources. Read once per run.
   */
  tagIndex(only?: 'loadbalancer'): Promise<ReadonlyMap<string, Tags>>;
  /** Tags from ELB itself. A resource that no longer exists is left out. */
  tagsOf(ids: string[]): Promise<Map<string, Tags>>;
  loadBalancers(): Promise<LoadBalancer[]>;
  classicLoadBalancers(): Promise<LoadBalancer[]>;
  /** Lists the target groups of one load balancer, or of the whole region. */
  targetGroups(loadBalancerId?: string): Promise<TargetGroup[]>;
  /** Lists the security groups of one VPC, or of the whole region. */
  securityGroups(vpcId?: string): Promise<SecurityGroup[]>;
  interfacesIn(vpcId: string): Promise<NetworkInterface[]>;
  interfacesUsing(groupId: string): Promise<NetworkInterface[]>;
  endpointServices(): Promise<EndpointService[]>;
  autoScalingGroups(): Promise<AutoScalingGroup[]>;
  attributes(loadBalancer: LoadBalancer): Promise<Record<string, string>>;
  listeners(loadBalancer: LoadBalancer): Promise<Listener[]>;
  /** Lists the targets of a target group or a Classic load balancer. */
  targets(id: string): Promise<Target[]>;
  traffic(loadBalancer: LoadBalancer, from: number, to: number): Promise<Traffic>;
  /** Reads the settings that a backup needs and that none of the reads above returns. */
  loadBalancerSettings(loadBalancer: LoadBalancer, listeners: Listener[]): Promise<ExtraSettings>;
  targetGroupSettings(id: string): Promise<ExtraSettings>;
  hostedZones(): Promise<HostedZone[]>;
  /** Lists all of a zone's records, or only the records named `name`. */
  dnsRecords(zoneId: string, name?: string): Promise<DnsRecord[]>;
  cloudFrontOrigins(): Promise<CloudFrontOrigin[]>;
}

/** Reads one account's Route 53 and CloudFront. */
export type DnsReader = Pick<CloudReader, 'hostedZones' | 'dnsRecords' | 'cloudFrontOrigins'>;

/** Every change that the warden can make in a cluster's account. A reconciler gets a writer only from a WriteGate. */
export interface CloudWriter {
  deleteLoadBalancer(loadBalancer: LoadBalancer): Promise<DeleteResult>;
  deleteTargetGroup(id: string): Promise<DeleteResult>;
  deleteSecurityGroup(id: string): Promise<DeleteResult>;
  revokeRule(groupId: string, rule: SecurityRule): Promise<DeleteResult>;
  /** Used only by `sweep`, with its caller's credentials. The deployed role lacks this permission. */
  deleteInterface(id: string): Promise<DeleteResult>;
}

export const isTargetGroupArn = (arn: string): boolean => arn.includes(':targetgroup/');
export const isClassicArn = (arn: string): boolean => /:loadbalancer\/[^/]+$/.test(arn);

/** The name inside a load balancer's or target group's ARN. */
export const nameInArn = (arn: string): string => arn.split('/').at(isClassicArn(arn) ? -1 : -2) ?? '';
