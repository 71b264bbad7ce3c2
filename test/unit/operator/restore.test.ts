import { expect, it } from 'vitest';
import { restoreTemplate } from '../../../lib/operator/restore/template.js';

const ELB = 'arn:aws:elasticloadbalancing:eu-west-1:123456789012';

function propertiesOf(type, ...resources) {
  const { template } = restoreTemplate({
    stack: 'x',
    at: '',
    version: 2,
    laterRules: [],
    resources: resources.map((resource) => ({ missing: [], ...resource })),
  });
  return Object.values(template.Resources)
    .filter(({ Type }) => Type.endsWith(`::${type}`))
    .map(({ Properties }) => Properties);
}

const TERMINATION = 'target_health_state.unhealthy.connection_termination.enabled';
const DELAY = 'deregistration_delay.timeout_seconds';

it.each([
  [{ Protocol: 'TCP' }, [TERMINATION, DELAY]],
  [{ Protocol: 'UDP' }, [DELAY]],
  [{ Protocol: 'TCP_UDP' }, [DELAY]],
  [{ Protocol: 'TCP', TargetType: 'alb' }, undefined],
])('gives a target group with %j only the attributes that it can take', (description, keys) => {
  const [group] = propertiesOf('TargetGroup', {
    id: `${ELB}:targetgroup/a/1`,
    description,
    attributes: { [TERMINATION]: 'true', [DELAY]: '30' },
  });
  expect(group.TargetGroupAttributes?.map(({ Key }) => Key)).toEqual(keys);
});

it.each([
  ['application', ['idle_timeout.timeout_seconds']],
  ['network', ['idle_timeout.timeout_seconds', 'load_balancing.cross_zone.enabled']],
])('leaves out the defaults of a load balancer of type %s', (Type, keys) => {
  const attributes = {
    'idle_timeout.timeout_seconds': '120',
    'load_balancing.cross_zone.enabled': 'true',
    'routing.http2.enabled': 'true',
    'ipv6.deny_all_igw_traffic': 'false',
  };
  const [balancer] = propertiesOf('LoadBalancer', {
    id: `${ELB}:loadbalancer/app/a/1`,
    description: { Type },
    attributes,
  });
  expect(balancer.LoadBalancerAttributes.map(({ Key }) => Key)).toEqual(keys);
});

it('gives each SNI certificate a resource of its own', () => {
  const listeners = [
    { Port: 443, Rules: [], Certificates: ['default', 'a', 'b'].map((CertificateArn) => ({ CertificateArn })) },
  ];
  const found = propertiesOf('ListenerCertificate', { id: `${ELB}:loadbalancer/app/a/1`, description: {}, listeners });
  expect(found.map(({ Certificates }) => Certificates)).toEqual([[{ CertificateArn: 'a' }], [{ CertificateArn: 'b' }]]);
});
