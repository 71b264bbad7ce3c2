import type { Action, RuleCondition } from '@aws-sdk/client-elastic-load-balancing-v2';
import { uniq } from 'es-toolkit';
import type { ListenerBackup } from '../../aws/backup.js';
import { attributeList } from './attributes.js';
import type { Properties } from './builder.js';
import { pick, type TemplateBuilder, tagList, unlessEmpty } from './builder.js';

const ELB = 'AWS::ElasticLoadBalancingV2';

/** ELB returns a host or path condition in two forms at once, and accepts only one of them as input. */
function toCondition({ Values, RegexValues, ...condition }: RuleCondition): Properties {
  const hasConfig = Object.keys(condition).some((key) => key.endsWith('Config'));
  return hasConfig ? condition : { ...condition, Values: unlessEmpty(Values), RegexValues: unlessEmpty(RegexValues) };
}

/** ELB also returns a forward action in two forms. `ForwardConfig` is needed only for weights and stickiness. */
function toForward(builder: TemplateBuilder, { TargetGroupArn, ForwardConfig }: Action): Properties {
  const { TargetGroups = [], TargetGroupStickinessConfig: stickiness } = ForwardConfig ?? {};
  const only = TargetGroupArn ?? TargetGroups[0]?.TargetGroupArn;
  if (TargetGroups.length <= 1 && !stickiness?.Enabled) return { TargetGroupArn: only && builder.refTo(only) };
  const groups = TargetGroups.map(({ TargetGroupArn = '', Weight }) => ({
    TargetGroupArn: builder.refTo(TargetGroupArn),
    Weight,
  }));
  return { ForwardConfig: { TargetGroups: groups, TargetGroupStickinessConfig: stickiness } };
}

function toOidc(builder: TemplateBuilder, { AuthenticateOidcConfig: config }: Action, owner: string): Properties {
  if (!config) return {};
  const parameter = `${owner}ClientSecret`;
  builder.notes.add(
    `AWS never returns an OIDC client secret. Pass the secret of client ${config.ClientId} as the parameter ${parameter}.`,
  );
  const ClientSecret = builder.addSecretParameter(parameter, 'The OIDC client secret');
  return { AuthenticateOidcConfig: { ...config, UseExistingClientSecret: undefined, ClientSecret } };
}

function toActions(builder: TemplateBuilder, actions: Action[] = [], owner: string): Properties[] {
  return actions.map((action) => {
    const { TargetGroupArn, ForwardConfig, ...rest } = action;
    const forward = TargetGroupArn || ForwardConfig ? toForward(builder, action) : {};
    return { ...rest, ...forward, ...toOidc(builder, action, owner) };
  });
}

export const listenerIdOf = (loadBalancerId: string, { Port = 0 }: ListenerBackup): string =>
  `${loadBalancerId}Listener${Port}`;

export function addListener(builder: TemplateBuilder, loadBalancerId: string, listener: ListenerBackup): void {
  const logicalId = listenerIdOf(loadBalancerId, listener);
  const { Certificates = [], MutualAuthentication: mutual } = listener;
  const [defaultArn, ...sniArns] = Certificates.map(({ CertificateArn }) => CertificateArn);
  builder.add(logicalId, `${ELB}::Listener`, {
    LoadBalancerArn: { Ref: loadBalancerId },
    ...pick(listener, 'Port', 'Protocol'),
    SslPolicy: defaultArn && listener.SslPolicy,
    AlpnPolicy: unlessEmpty(listener.AlpnPolicy),
    Certificates: defaultArn && [{ CertificateArn: defaultArn }],
    MutualAuthentication:
      mutual && pick(mutual, 'Mode', 'TrustStoreArn', 'IgnoreClientCertificateExpiry', 'AdvertiseTrustStoreCaNames'),
    DefaultActions: toActions(builder, listener.DefaultActions, logicalId),
    ListenerAttributes: attributeList(listener.Attributes),
    Tags: tagList(listener.Tags),
  });
  // CloudFormation accepts only one certificate per ListenerCertificate resource.
  for (const [index, CertificateArn] of uniq(sniArns).entries())
    builder.add(`${logicalId}Certificate${index + 1}`, `${ELB}::ListenerCertificate`, {
      ListenerArn: { Ref: logicalId },
      Certificates: [{ CertificateArn }],
    });
  for (const { Priority, Conditions = [], Actions, Transforms, Tags } of listener.Rules) {
    const ruleId = `${logicalId}Rule${Priority}`;
    builder.add(ruleId, `${ELB}::ListenerRule`, {
      ListenerArn: { Ref: logicalId },
      Priority: Number(Priority),
      Conditions: Conditions.map(toCondition),
      Actions: toActions(builder, Actions, ruleId),
      Transforms: unlessEmpty(Transforms),
      Tags: tagList(Tags),
    });
  }
}
