// The IAM actions that a reader names when AWS denies it.

export const AUTO_SCALING_READ = 'autoscaling:DescribeAutoScalingGroups';

export const CLOUDFRONT_READS = ['cloudfront:ListDistributions', 'cloudfront:ListVpcOrigins'];

export const ROUTE_53_READS = ['route53:ListHostedZones', 'route53:ListResourceRecordSets'];

/** WAF checks all three for its one call, GetWebACLForResource. */
export const WEB_ACL_READS = [
  'elasticloadbalancing:GetLoadBalancerWebACL',
  'wafv2:GetWebACL',
  'wafv2:GetWebACLForResource',
];
