// The finding about an address that no longer carries traffic. Its text names the broken link and the step that repairs it.

import { isClassicArn, nameInArn } from '../../aws/model.js';
import type { ClusterConfig } from '../../config/model.js';
import { forceReconcileCommand } from '../../controllers/profiles/lbc/objects.js';
import { describeCommand, kubectlFor } from '../../kube/kubectl.js';
import type { Gateway, Ingress, Service } from '../../kube/model.js';
import { labelOf, splitId } from '../../kube/model.js';
import { selectorTextOf } from '../../kube/workload-model.js';
import type { Message } from '../../util/message.js';
import { command, msg } from '../../util/message.js';
import { count, listSome } from '../../util/text.js';
import { iso } from '../../util/time.js';
import { entry } from './entry.js';

/** With neither `lostLoadBalancer` nor `unreachable`, the broken link is the proxy. */
export interface EntryPointDownFacts {
  cluster: ClusterConfig;
  address: string;
  objects: [Ingress | Gateway, ...(Ingress | Gateway)[]];
  hosts: string[];
  since: number;
  /** `service` is not set when the proxy's Service is deleted or unread. */
  proxy?: { id: string; service?: Service; isDeleted: boolean };
  lostLoadBalancer?: { id: string; name: string };
  /** A target group, or a Classic load balancer, with no target that it can reach. */
  unreachable?: { id: string; targets: number };
}

type BrokenLink = { cause: string; evidence: string; next: Message };

const recreateService = (id: string): string =>
  `Create the Service ${id} again, or move the objects to another address.`;

function lostLoadBalancerLink(
  { cluster, proxy, objects, since }: EntryPointDownFacts,
  { id, name }: { id: string; name: string },
): BrokenLink {
  const owner = proxy ? { kind: 'Service', ...splitId(proxy.id), resourceVersion: String(since) } : objects[0];
  return {
    cause: `its load balancer ${name} has been deleted`,
    evidence: `ELB has not listed ${id} since ${iso(since)}`,
    next: proxy?.isDeleted
      ? recreateService(proxy.id)
      : msg`A new load balancer has a new DNS name, so move any record that external-dns does not keep. To make the controller build one, run: ${forceReconcileCommand(kubectlFor(cluster), owner)}`,
  };
}

function deadProxyLink({ cluster, proxy, since }: EntryPointDownFacts): BrokenLink {
  const { id = '', service, isDeleted } = proxy ?? {};
  if (isDeleted)
    return {
      cause: `its proxy's Service ${id} has been deleted`,
      evidence: `the Service has been missing since ${iso(since)}`,
      next: recreateService(id),
    };
  const selector = selectorTextOf(service?.selector ?? {});
  return {
    cause: `its proxy ${id} has no ready pod`,
    evidence: `Service ${id} has had no serving endpoint since ${iso(since)}`,
    next: selector
      ? msg`Bring the proxy's pods back, or correct the Service's selector. To see why no pod is ready, run: ${kubectlFor(cluster)`-n ${splitId(id).namespace} describe pods -l ${selector}`}`
      : msg`Give the Service endpoints again. See: ${describeCommand(cluster, { kind: 'Service', ...splitId(id) })}`,
  };
}

function unreachableTargetsLink(
  { cluster: { region }, proxy, since }: EntryPointDownFacts,
  { id, targets }: { id: string; targets: number },
): BrokenLink {
  const name = nameInArn(id);
  const showHealth = isClassicArn(id)
    ? command`aws elb describe-instance-health --region ${region} --load-balancer-name ${name}`
    : command`aws elbv2 describe-target-health --region ${region} --target-group-arn ${id}`;
  return {
    cause: `its load balancer reaches no target, although the proxy ${proxy?.id} has ready pods`,
    evidence: `${name} has had ${targets > 0 ? `${count(targets, 'target')} and none that answers` : 'no target'} since ${iso(since)}`,
    next:
      targets > 0
        ? msg`Let the load balancer's traffic and health checks through the security groups and network policies of the proxy. For ELB's reasons, run: ${showHealth}`
        : msg`Check the controller that registers the targets. To list them, run: ${showHealth}`,
  };
}

function brokenLinkIn(facts: EntryPointDownFacts): BrokenLink {
  if (facts.lostLoadBalancer) return lostLoadBalancerLink(facts, facts.lostLoadBalancer);
  return facts.unreachable ? unreachableTargetsLink(facts, facts.unreachable) : deadProxyLink(facts);
}

export const ENTRY_POINT_FINDINGS = {
  'entry-point-down': entry<EntryPointDownFacts>({
    check: 'entry-points',
    severity: 'critical',
    pages: 'entry-point',
    alarm: 'EntryPointsDown',
    headline: (object) => `the entry point ${object} is down`,
    describe(facts) {
      const { address, objects, hosts } = facts;
      const { cause, evidence, next } = brokenLinkIn(facts);
      return {
        subject: { type: 'entry-point', name: address },
        summary: `Traffic to ${listSome(hosts) || address} fails: ${cause}.`,
        evidence: [evidence, `published by: ${listSome(objects.slice(0, 5).map(labelOf), objects.length)}`],
        next,
      };
    },
  }),
};
