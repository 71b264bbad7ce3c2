import type * as Classic from '@aws-sdk/client-elastic-load-balancing';
import type * as Elb from '@aws-sdk/client-elastic-load-balancing-v2';
import { uniq } from 'es-toolkit';
import * as z from 'zod';

/**
 * Version 1 has descriptions, tags, target ids, load balancer attributes, listeners and rules.
 * Version 2 adds every other setting that AWS returns, and lists the failed reads in `missing`.
 */
export const BACKUP_VERSION = 2;

/** A listener as ELB describes it. From version 2 on, `Certificates` has the SNI certificates too. */
export interface ListenerBackup extends Elb.Listener {
  Rules: (Elb.Rule & { Tags?: Record<string, string> })[];
  Attributes?: Record<string, string>;
  Tags?: Record<string, string>;
}

const strings = z.record(z.string(), z.string());

const securityRuleSchema = z.object({
  direction: z.enum(['ingress', 'egress']),
  protocol: z.string(),
  fromPort: z.number().optional(),
  toPort: z.number().optional(),
  peer: z.string(),
  description: z.string().optional(),
});

/** AWS's descriptions are stored whole, in AWS's own shape, so that a field that we do not know yet is not lost. */
export const resourceBackupSchema = z.object({
  id: z.string(),
  tags: strings.optional(),
  /**
   * AWS's description, in one of the four types below, depending on the kind of `id`. An entry without a description
   * only carries `revokedRules`.
   */
  description: z.unknown().optional(),
  /** The attributes of a target group, or of a load balancer that is not Classic. */
  attributes: strings.optional(),
  listeners: z.array(z.custom<ListenerBackup>()).optional(),
  targets: z
    .array(
      z.object({
        id: z.string(),
        port: z.number().optional(),
        zone: z.string().optional(),
        quicServerId: z.string().optional(),
        healthy: z.boolean(),
      }),
    )
    .optional(),
  webAcl: z.string().optional(),
  classicAttributes: z.custom<Classic.LoadBalancerAttributes>().optional(),
  classicPolicies: z.array(z.custom<Classic.PolicyDescription>()).optional(),
  /** Set for a security group only. */
  vpcId: z.string().optional(),
  /**
   * The security group rules that are revoked along with this resource: rules that reference a security group, or that
   * open node ports to an NLB.
   */
  revokedRules: z.array(z.object({ groupId: z.string(), rule: securityRuleSchema })).optional(),
  missing: z.array(z.object({ what: z.string(), why: z.string(), deniedActions: z.array(z.string()) })).default([]),
});

/** A load balancer, target group or security group, as it was just before its deletion. */
export type ResourceBackup = z.infer<typeof resourceBackupSchema>;

export type ExtraSettings = Pick<
  ResourceBackup,
  'attributes' | 'listeners' | 'webAcl' | 'classicAttributes' | 'classicPolicies' | 'missing'
>;

type Described<Description> = ResourceBackup & { description: Description };

export type LoadBalancerBackup = Described<Elb.LoadBalancer>;
export type ClassicBackup = Described<Classic.LoadBalancerDescription>;
export type TargetGroupBackup = Described<Elb.TargetGroup>;
export type SecurityGroupBackup = Described<{
  name: string;
  description: string;
  rules: z.infer<typeof securityRuleSchema>[];
}>;

/** Returns the host names or the paths that a listener rule matches. */
export function conditionValues(conditions: Elb.RuleCondition[], field: 'host-header' | 'path-pattern'): string[] {
  const lists = conditions
    .filter(({ Field }) => Field === field)
    .flatMap((condition) => {
      const config = condition.HostHeaderConfig ?? condition.PathPatternConfig;
      return [condition.Values, condition.RegexValues, config?.Values, config?.RegexValues];
    });
  return uniq(lists.flatMap((list) => list ?? []));
}

export function hostNamesInBackup(resources: ResourceBackup[]): string[] {
  const rules = resources.flatMap(({ listeners = [] }) => listeners.flatMap(({ Rules }) => Rules));
  return conditionValues(
    rules.flatMap(({ Conditions = [] }) => Conditions),
    'host-header',
  ).sort();
}
