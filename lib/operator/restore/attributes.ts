import { omitBy } from 'es-toolkit';
import type { LoadBalancerBackup, TargetGroupBackup } from '../../aws/backup.js';
import type { Properties } from './builder.js';
import { type TemplateBuilder, unlessEmpty } from './builder.js';

// ELB returns more attributes than it accepts back: some cannot be set at all, and one call accepts at most 20.

const MAX_ATTRIBUTES = 20;

/** The default values that are the same for every type of load balancer that has the attribute. */
const LOAD_BALANCER_DEFAULTS: Record<string, string> = {
  'access_logs.s3.enabled': 'false',
  'client_keep_alive.seconds': '3600',
  'connection_logs.s3.enabled': 'false',
  'deletion_protection.enabled': 'false',
  'dns_record.client_routing_policy': 'any_availability_zone',
  'health_check_logs.s3.enabled': 'false',
  'idle_timeout.timeout_seconds': '60',
  'routing.http.desync_mitigation_mode': 'defensive',
  'routing.http.drop_invalid_header_fields.enabled': 'false',
  'routing.http.preserve_host_header.enabled': 'false',
  'routing.http.x_amzn_tls_version_and_cipher_suite.enabled': 'false',
  'routing.http.xff_client_port.enabled': 'false',
  'routing.http.xff_header_processing.mode': 'append',
  'routing.http2.enabled': 'true',
  'secondary_ips.auto_assigned.per_subnet': '0',
  'waf.fail_open.enabled': 'false',
  'zonal_shift.config.enabled': 'false',
};

/** Drops empty values. ELB returns an unset attribute as an empty value, and rejects some of those as input. */
export const attributeList = (attributes: Record<string, string> = {}): Properties[] | undefined =>
  unlessEmpty(
    Object.entries(attributes)
      .filter(([, value]) => value !== '')
      .map(([Key, Value]) => ({ Key, Value })),
  );

export function loadBalancerAttributes(
  builder: TemplateBuilder,
  { attributes = {}, description }: LoadBalancerBackup,
): Properties[] | undefined {
  const defaults: Record<string, string> = {
    ...LOAD_BALANCER_DEFAULTS,
    'load_balancing.cross_zone.enabled': String(description.Type === 'application'),
    ...(!description.IpAddressType?.startsWith('dualstack') && { 'ipv6.deny_all_igw_traffic': 'false' }),
  };
  const changed = attributeList(omitBy(attributes, (value, key) => defaults[key] === value) as Record<string, string>);
  for (const { Key, Value } of changed?.slice(MAX_ATTRIBUTES) ?? [])
    builder.notes.add(`ELB takes ${MAX_ATTRIBUTES} attributes at once. Set ${Key} to ${Value} afterwards.`);
  return changed?.slice(0, MAX_ATTRIBUTES);
}

/** ELB returns these attributes for UDP and QUIC target groups too, but there they cannot be changed. */
const FIXED_FOR_UDP = /^(target_health_state\.unhealthy\.|preserve_client_ip\.)/;

/** A target group that has an ALB as its target takes no attributes. */
export function targetGroupAttributes({
  attributes = {},
  description: { TargetType, Protocol },
}: TargetGroupBackup): Properties[] | undefined {
  if (TargetType === 'alb') return undefined;
  return attributeList(
    omitBy(attributes, (_, key) => /UDP|QUIC/.test(Protocol ?? '') && FIXED_FOR_UDP.test(key)) as Record<
      string,
      string
    >,
  );
}
