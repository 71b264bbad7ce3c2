import type { PolicyDescription } from '@aws-sdk/client-elastic-load-balancing';
import type { ClassicBackup } from '../../aws/backup.js';
import type { Properties } from './builder.js';
import { pick, type TemplateBuilder, tagListWithKeepTag, unlessEmpty } from './builder.js';

/** CloudFormation has dedicated properties for these policy types. */
const STICKINESS_TYPES = ['AppCookieStickinessPolicyType', 'LBCookieStickinessPolicyType'];

/** A listener can name AWS's predefined TLS policies without the template creating them. */
const isPredefined = (name = ''): boolean => name.startsWith('ELBSecurityPolicy-');

function toPolicy({ description }: ClassicBackup, policy: PolicyDescription): Properties {
  const { PolicyName = '', PolicyTypeName, PolicyAttributeDescriptions: all = [] } = policy;
  // ELB describes a policy that references a predefined one with all the inherited ciphers, but rejects them as input.
  const reference = all.filter(({ AttributeName }) => AttributeName === 'Reference-Security-Policy');
  const backends = (description.BackendServerDescriptions ?? []).filter(({ PolicyNames }) =>
    PolicyNames?.includes(PolicyName),
  );
  return {
    PolicyName,
    PolicyType: PolicyTypeName,
    Attributes: (unlessEmpty(reference) ?? all).map(({ AttributeName, AttributeValue }) => ({
      Name: AttributeName,
      Value: AttributeValue,
    })),
    InstancePorts: unlessEmpty(backends.map(({ InstancePort }) => String(InstancePort))),
  };
}

function policiesOf(backup: ClassicBackup): Properties {
  const { AppCookieStickinessPolicies, LBCookieStickinessPolicies = [] } = backup.description.Policies ?? {};
  const others = (backup.classicPolicies ?? []).filter(
    ({ PolicyName, PolicyTypeName = '' }) => !isPredefined(PolicyName) && !STICKINESS_TYPES.includes(PolicyTypeName),
  );
  return {
    AppCookieStickinessPolicy: unlessEmpty(AppCookieStickinessPolicies),
    LBCookieStickinessPolicy: unlessEmpty(
      LBCookieStickinessPolicies.map(({ PolicyName, CookieExpirationPeriod: period }) => ({
        PolicyName,
        CookieExpirationPeriod: period ? String(period) : undefined,
      })),
    ),
    Policies: unlessEmpty(others.map((policy) => toPolicy(backup, policy))),
  };
}

function listenersOf({ description, classicPolicies }: ClassicBackup): Properties[] {
  // If the backup lacks the custom policies, the template cannot create them, so listeners must not name them.
  const lost = classicPolicies ? [] : (description.Policies?.OtherPolicies ?? []).filter((name) => !isPredefined(name));
  return (description.ListenerDescriptions ?? []).map(({ Listener: listener, PolicyNames = [] }) => ({
    Protocol: listener?.Protocol,
    LoadBalancerPort: String(listener?.LoadBalancerPort),
    InstanceProtocol: listener?.InstanceProtocol,
    InstancePort: String(listener?.InstancePort),
    SSLCertificateId: listener?.SSLCertificateId?.startsWith('arn:') ? listener.SSLCertificateId : undefined,
    PolicyNames: unlessEmpty(PolicyNames.filter((name) => !lost.includes(name))),
  }));
}

function attributesOf(builder: TemplateBuilder, { classicAttributes = {} }: ClassicBackup): Properties {
  const { CrossZoneLoadBalancing, AccessLog, ConnectionDraining, ConnectionSettings } = classicAttributes;
  for (const { Key, Value } of classicAttributes.AdditionalAttributes ?? []) {
    if (Value !== 'defensive') builder.notes.add(`CloudFormation cannot set the attribute ${Key}. It was ${Value}.`);
  }
  return {
    CrossZone: CrossZoneLoadBalancing?.Enabled,
    AccessLoggingPolicy: AccessLog?.Enabled ? AccessLog : undefined,
    ConnectionDrainingPolicy: ConnectionDraining,
    ConnectionSettings,
  };
}

export function addClassic(builder: TemplateBuilder, backup: ClassicBackup): void {
  const { id, description, targets = [] } = backup;
  const { HealthCheck: check } = description;
  builder.add(builder.logicalIdOf(id), 'AWS::ElasticLoadBalancing::LoadBalancer', {
    ...pick(description, 'LoadBalancerName', 'Scheme', 'Subnets'),
    SecurityGroups: unlessEmpty(description.SecurityGroups?.map((group) => builder.refTo(group))),
    Listeners: listenersOf(backup),
    HealthCheck: check?.Target && Object.fromEntries(Object.entries(check).map(([key, value]) => [key, String(value)])),
    Instances: unlessEmpty(targets.map((target) => target.id)),
    ...attributesOf(builder, backup),
    ...policiesOf(backup),
    Tags: tagListWithKeepTag(backup.tags),
  });
}
