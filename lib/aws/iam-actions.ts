// The IAM actions to report as missing when AWS denies a read.

export const AUTO_SCALING_READ = 'autoscaling:DescribeAutoScalingGroups';

export const CLOUDFRONT_READS = ['cloudfront:ListDistributions', 'cloudfront:ListVpcOrigins'];

export const ROUTE_53_READS = ['route53:ListHostedZones', 'route53:ListResourceRecordSets'];

/** WAF requires all three permissions for the single call GetWebACLForResource. */
export const WEB_ACL_READS = [
  'elasticloadbalancing:GetLoadBalancerWebACL',
  'wafv2:GetWebACL',
  'wafv2:GetWebACLForResource',
];
