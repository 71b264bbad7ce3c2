import {
  DescribeLoadBalancerAttributesCommand,
  DescribeLoadBalancerPoliciesCommand,
  type ElasticLoadBalancingClient,
} from '@aws-sdk/client-elastic-load-balancing';
import {
  DescribeListenerAttributesCommand,
  DescribeTargetGroupAttributesCommand,
  type ElasticLoadBalancingV2Client,
  paginateDescribeListenerCertificates,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { compact } from 'es-toolkit';
import type { FailedRead } from '../util/read.js';
import type { ExtraSettings, ListenerBackup } from './backup.js';
import { collectPages, required, toTags } from './client.js';
import { isRefusal, toFailedRead, unlessGone } from './errors.js';
import { WEB_ACL_READS } from './iam-actions.js';
import type { Listener, LoadBalancer, Tags } from './model.js';

interface SettingsClients {
  classic: ElasticLoadBalancingClient;
  elb: ElasticLoadBalancingV2Client;
  tagsOf(arns: string[]): Promise<Map<string, Tags>>;
  webAclOf(arn: string): Promise<string | undefined>;
}

/**
 * Reads one resource's settings for a backup. A setting that AWS refuses to return is recorded in `missing`, so that
 * the rest is still saved.
 */
export class SettingsReader {
  private readonly missing: FailedRead[] = [];

  constructor(private readonly clients: SettingsClients) {}

  async ofTargetGroup(TargetGroupArn: string): Promise<ExtraSettings> {
    const reply = await this.unlessRefused('target group attributes', 'DescribeTargetGroupAttributes', () =>
      this.clients.elb.send(new DescribeTargetGroupAttributesCommand({ TargetGroupArn })),
    );
    return { attributes: reply && toTags(required(reply.Attributes, 'Attributes')), missing: this.missing };
  }

  async ofLoadBalancer({ id, name, type }: LoadBalancer, listeners: Listener[]): Promise<ExtraSettings> {
    if (type === 'classic') return this.ofClassic(name);
    const described = listeners.map(({ raw }) => raw as ListenerBackup);
    this.missing.push(...compact(listeners.map(({ unreadRules }) => unreadRules)).slice(0, 1));
    const arns = compact(
      described.flatMap(({ ListenerArn, Rules }) => [ListenerArn, ...Rules.map(({ RuleArn }) => RuleArn)]),
    );
    const tags =
      (await this.unlessRefused('tags of listeners and rules', 'DescribeTags', () => this.clients.tagsOf(arns))) ??
      new Map<string, Tags>();
    const complete: ListenerBackup[] = [];
    for (const listener of described) complete.push(await this.completeListener(listener, tags));
    const webAcl = type === 'application' ? await this.webAclOf(id) : undefined;
    return { listeners: complete, webAcl, missing: this.missing };
  }

  private async completeListener(listener: ListenerBackup, tags: Map<string, Tags>): Promise<ListenerBackup> {
    const { elb: client } = this.clients;
    const { ListenerArn = '', Certificates, Rules } = listener;
    // A TLS listener has no attributes, and AWS refuses the call.
    const attributes =
      listener.Protocol === 'TLS'
        ? undefined
        : await this.unlessRefused('listener attributes', 'DescribeListenerAttributes', () =>
            client.send(new DescribeListenerAttributesCommand({ ListenerArn })),
          );
    const allCertificates = Certificates?.length
      ? await this.unlessRefused('SNI certificates', 'DescribeListenerCertificates', () =>
          collectPages(paginateDescribeListenerCertificates({ client }, { ListenerArn }), 'Certificates'),
        )
      : undefined;
    const sniCertificates = (allCertificates ?? []).filter(({ IsDefault }) => !IsDefault);
    return {
      ...listener,
      // The default certificate stays first, where version 1 of the backup has it.
      Certificates: Certificates && [...Certificates, ...sniCertificates],
      Attributes: attributes && toTags(attributes.Attributes),
      Tags: tags.get(ListenerArn),
      Rules: Rules.map((rule) => ({ ...rule, Tags: tags.get(rule.RuleArn ?? '') })),
    };
  }

  /** Records any failure as missing: WAF is a separate service, which a private network may be unable to reach. */
  private async webAclOf(arn: string): Promise<string | undefined> {
    try {
      return await this.clients.webAclOf(arn);
    } catch (error) {
      this.missing.push(toFailedRead('web ACL', error, WEB_ACL_READS));
      return undefined;
    }
  }

  private async ofClassic(LoadBalancerName: string): Promise<ExtraSettings> {
    const { classic } = this.clients;
    const attributes = await this.unlessRefused('attributes', 'DescribeLoadBalancerAttributes', () =>
      classic.send(new DescribeLoadBalancerAttributesCommand({ LoadBalancerName })),
    );
    const policies = await this.unlessRefused('policies', 'DescribeLoadBalancerPolicies', () =>
      classic.send(new DescribeLoadBalancerPoliciesCommand({ LoadBalancerName })),
    );
    return {
      classicAttributes: attributes?.LoadBalancerAttributes,
      classicPolicies: policies?.PolicyDescriptions,
      missing: this.missing,
    };
  }

  private async unlessRefused<T>(what: string, action: string, read: () => Promise<T>): Promise<T | undefined> {
    try {
      return await unlessGone(read());
    } catch (error) {
      if (!isRefusal(error)) throw error;
      if (!this.missing.some((entry) => entry.what === what))
        this.missing.push(toFailedRead(what, error, [`elasticloadbalancing:${action}`]));
      return undefined;
    }
  }
}
