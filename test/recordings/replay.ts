import { readFileSync } from 'node:fs';
import { ACM } from '@aws-sdk/client-acm';
import { parse } from 'yaml';
import { toPermission } from '../../lib/aws/security-rules.js';
import { tagList } from '../sandbox/account.js';
import { createWorkload } from '../sandbox/stage.js';

const SECTIONS = ['workloads', 'leases', 'objects', 'events', 'securityGroups', 'targetGroups', 'loadBalancers'];

export const readRecording = (name) => ({
  ...Object.fromEntries(SECTIONS.map((section) => [section, []])),
  ...parse(readFileSync(`test/recordings/${name}.yaml`, 'utf8')),
});

async function replayAws({ account }, { securityGroups, targetGroups, loadBalancers }, ids, filled) {
  const { ec2, elb, vpcId: VpcId } = account;
  for (const { name, description, tags } of securityGroups)
    ids.set(`sg:${name}`, await account.securityGroup(tags, name, description));
  for (const { name, rules = [] } of filled(securityGroups))
    for (const { protocol, from, to, source, description } of rules) {
      const permission = toPermission({ protocol, fromPort: from, toPort: to, peer: source, description });
      await ec2.authorizeSecurityGroupIngress({ GroupId: ids.get(`sg:${name}`), IpPermissions: [permission] });
    }
  for (const { name, type, protocol, port, tags } of targetGroups) {
    const settings = { Name: name, TargetType: type, Protocol: protocol, Port: port, VpcId, Tags: tagList(tags) };
    const [{ TargetGroupArn }] = (await elb.createTargetGroup(settings)).TargetGroups;
    ids.set(`tg:${name}`, account.tagged(TargetGroupArn, tags));
  }
  for (const { name, type, scheme, securityGroups: SecurityGroups, tags, listeners } of filled(loadBalancers)) {
    const settings = {
      Name: name,
      Type: type,
      Scheme: scheme,
      Subnets: account.subnets,
      SecurityGroups,
      Tags: tagList(tags),
    };
    const [{ LoadBalancerArn, DNSName }] = (await elb.createLoadBalancer(settings)).LoadBalancers;
    ids.set(`lb:${name}`, account.tagged(LoadBalancerArn, tags)).set(`dns:${name}`, DNSName.toLowerCase());
    for (const { port: Port, protocol: Protocol, certificate, byDefault: DefaultActions, rules = [] } of listeners) {
      const Certificates = certificate && [{ CertificateArn: certificate }];
      const [{ ListenerArn }] = (
        await elb.createListener({ LoadBalancerArn, Port, Protocol, Certificates, DefaultActions })
      ).Listeners;
      for (const [index, rule] of rules.entries()) await elb.createRule({ ListenerArn, Priority: index + 1, ...rule });
    }
  }
  for (const { name, targets } of filled(targetGroups).filter((group) => group.targets))
    await elb.registerTargets({ TargetGroupArn: ids.get(`tg:${name}`), Targets: targets.map((Id) => ({ Id })) });
}

/** The API server counts generations itself, so a field that the last edit removes is counted down. */
async function createAtGeneration(kube, { kind, id, spec, generation = 1 }, metadata) {
  await kube.create(kind, id, { spec: generation > 1 ? { ...spec, editsLeft: generation - 1 } : spec }, metadata);
  for (let left = generation - 2; left >= 0; left--) await kube.patch(kind, id, { spec: { editsLeft: left || null } });
}

const withTimes = (status, timeOf) =>
  JSON.parse(JSON.stringify(status), (_, value) => {
    if (value?.secondsAgo === undefined) return value;
    const { secondsAgo, ...condition } = value;
    return { ...condition, lastTransitionTime: timeOf(secondsAgo) };
  });

/** The API server ignores a change to nothing but these times, so the writer of the spec gets another name too. */
async function dateWrites(kube, { kind, id, secondsAgo }, timeOf) {
  const managedFields = (await kube.get(kind, id)).metadata.managedFields.map((write) =>
    write.subresource === 'status'
      ? { ...write, time: timeOf(secondsAgo.status) }
      : { ...write, time: timeOf(secondsAgo.spec), manager: 'kubectl' },
  );
  await kube.patch(kind, id, { metadata: { managedFields } });
}

async function setOwners(kube, { kind, id, owners }) {
  const ownerReferences = [];
  for (const owner of owners) {
    const ownerId = owner.kind === 'GatewayClass' ? owner.name : `${id.split('/')[0]}/${owner.name}`;
    ownerReferences.push({ ...owner, uid: (await kube.get(owner.kind, ownerId)).metadata.uid });
  }
  await kube.patch(kind, id, { metadata: { ownerReferences } });
}

async function replayObjects({ kube, clock }, objects) {
  // The time of a creation cannot be set. So the clock moves ahead, until the oldest write comes no earlier than that.
  clock.ahead += Math.max(0, ...objects.flatMap(({ secondsAgo = {} }) => Object.values(secondsAgo))) * 1000;
  const recordedAt = clock.now();
  const timeOf = (secondsAgo) => new Date(recordedAt - secondsAgo * 1000).toISOString().replace(/\.\d+/, '');
  for (const object of objects) {
    const { kind, id, labels, annotations, finalizers, status, statusWriter } = object;
    await createAtGeneration(kube, object, { labels, annotations, finalizers });
    if (status) {
      const path = `${kube.path(kind, id)}/status?fieldManager=${statusWriter}`;
      await kube.server.admin('PATCH', path, { status: withTimes(status, timeOf) });
    }
    if (object.secondsAgo) await dateWrites(kube, object, timeOf);
    if (object.terminating) await kube.delete(kind, id);
  }
  for (const object of objects.filter(({ owners }) => owners)) await setOwners(kube, object);
}

async function replayCluster(sandbox, { workloads, leases, objects, events }) {
  const { kube } = sandbox;
  for (const workload of workloads) await createWorkload(sandbox, workload);
  for (const { id, holder, transitions, isFresh } of leases)
    await kube.lease(id, holder, { transitions, fresh: isFresh });
  await kube.delete('IngressClass', 'alb');
  await replayObjects(sandbox, objects);
  // An Event's time has whole seconds, and they were recorded in the order of time.
  const start = Date.now() + 1000;
  for (const [index, { kind, id, type, reason, message }] of events.entries())
    await kube.event(id, type, reason, message, { kind, at: start + index * 1000, name: `event-${index}` });
}

/** Makes again, in a sandbox, what a real controller had left. Returns the recording, with the ids that it has now. */
export async function replay(sandbox, name) {
  const recording = readRecording(name);
  const { CertificateArn } = await sandbox.client(ACM).requestCertificate({ DomainName: 'example.com' });
  const ids = new Map(Object.entries({ certificate: CertificateArn, instance: 'i-0123456789abcdef0' }));
  const filled = (value) =>
    JSON.parse(JSON.stringify(value).replace(/<([^<>"]+)>/g, (whole, key) => ids.get(key) ?? whole));
  await replayAws(sandbox, recording, ids, filled);
  await replayCluster(sandbox, filled(recording));
  return filled(recording);
}
