import { AutoScalingClient, paginateDescribeAutoScalingGroups } from '@aws-sdk/client-auto-scaling';
import type { WithTimeout } from '../util/deadline.js';
import type { Session } from './client.js';
import { collectPages, connect, required } from './client.js';
import type { AutoScalingGroup } from './model.js';

export async function readAutoScalingGroups(session: Session, withTimeout: WithTimeout): Promise<AutoScalingGroup[]> {
  const client = connect(AutoScalingClient, session, withTimeout);
  const pages = paginateDescribeAutoScalingGroups({ client, pageSize: 100 }, { IncludeInstances: false });
  return (await collectPages(pages, 'AutoScalingGroups')).map(
    ({ AutoScalingGroupName, TargetGroupARNs = [], LoadBalancerNames = [] }) => ({
      name: required(AutoScalingGroupName, 'AutoScalingGroupName'),
      attachedTo: [...TargetGroupARNs, ...LoadBalancerNames],
    }),
  );
}
