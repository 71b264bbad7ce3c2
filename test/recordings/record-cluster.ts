/** In the order in which they can be created again. */
const KINDS = [
  'IngressClassParams',
  'IngressClass',
  'GatewayClass',
  'Service',
  'Ingress',
  'Gateway',
  'HTTPRoute',
  'GRPCRoute',
  'TargetGroupBinding',
];

const WITH_EVENTS = ['Ingress', 'Service', 'Gateway'];

/** The kinds whose conditions name the generation that they answer. */
const GATEWAY_API = ['GatewayClass', 'Gateway', 'HTTPRoute', 'GRPCRoute'];

/** What the API server fills in, and what changes in every run. */
const NOISE = [
  ...['clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy', 'internalTrafficPolicy', 'sessionAffinity'],
  ...['allocateLoadBalancerNodePorts', 'targetPort', 'supportedFeatures', 'vpcID', 'networking', 'ipAddressType'],
  ...['elbv2.k8s.aws/checkpoint', 'elbv2.k8s.aws/checkpoint-timestamp'],
];

const withoutNoise = (value) =>
  JSON.parse(JSON.stringify(value, (key, inner) => (NOISE.includes(key) ? undefined : inner)));

const idOf = ({ namespace, name }) => (namespace ? `${namespace}/${name}` : name);

const secondsSince = (time) => time && Math.floor((Date.now() - Date.parse(time)) / 1000);

const lastWrite = (managedFields, field) =>
  managedFields
    .filter(({ fieldsV1, subresource }) => (field === 'status' ? subresource === field : fieldsV1[`f:${field}`]))
    .sort((a, b) => Date.parse(a.time) - Date.parse(b.time))
    .at(-1);

/** A condition's time becomes its age. */
const withAges = (status) =>
  status &&
  JSON.parse(JSON.stringify(status), (_, value) => {
    if (!value?.lastTransitionTime) return value;
    const { lastTransitionTime, ...condition } = value;
    return { ...condition, secondsAgo: secondsSince(lastTransitionTime) };
  });

function recordObject(kind, { metadata, spec, status }) {
  const { labels, annotations, finalizers, deletionTimestamp, managedFields, ownerReferences, generation } = metadata;
  const statusWrite = lastWrite(managedFields, 'status');
  return withoutNoise({
    kind,
    id: idOf(metadata),
    terminating: deletionTimestamp && true,
    labels,
    annotations,
    finalizers,
    owners: ownerReferences?.map(({ uid: _, ...owner }) => owner),
    spec,
    ...([...WITH_EVENTS, ...GATEWAY_API].includes(kind) && {
      status: withAges(status),
      statusWriter: statusWrite?.manager,
    }),
    ...(GATEWAY_API.includes(kind) && {
      generation,
      secondsAgo: {
        spec: secondsSince(lastWrite(managedFields, 'spec').time),
        status: secondsSince(statusWrite?.time),
      },
    }),
  });
}

function recordLease({ metadata, spec }) {
  const { holderIdentity: holder, leaseDurationSeconds: seconds, leaseTransitions: transitions, renewTime } = spec;
  const isFresh = Date.now() - Date.parse(renewTime) < seconds * 1000;
  return { id: idOf(metadata), holder, seconds, transitions, isFresh };
}

function recordWorkload({ metadata, spec }) {
  const [{ image, args, env }] = spec.template.spec.containers;
  // The replay gives these two to every workload.
  const own = env.filter(({ name }) => !['POD_NAME', 'POD_NAMESPACE'].includes(name));
  return { id: idOf(metadata), replicas: spec.replicas, image, args, env: own };
}

export async function recordCluster(kube) {
  const objects = [];
  for (const kind of KINDS)
    for (const object of await kube.list(kind))
      if (object.metadata.name !== 'kubernetes' && object.metadata.namespace !== 'ingress-warden')
        objects.push(recordObject(kind, object));
  const isRecorded = ({ kind, ...named }) =>
    objects.some((object) => object.kind === kind && object.id === idOf(named));
  const events = (await kube.list('Event'))
    .filter(({ involvedObject }) => WITH_EVENTS.includes(involvedObject.kind) && isRecorded(involvedObject))
    .sort((a, b) => Date.parse(a.lastTimestamp) - Date.parse(b.lastTimestamp))
    .map(({ involvedObject: on, type, reason, message }) => ({ kind: on.kind, id: idOf(on), type, reason, message }));
  return {
    // A Deployment that has an owner is a Gateway's proxy, and no controller.
    workloads: (await kube.list('Deployment')).filter(({ metadata }) => !metadata.ownerReferences).map(recordWorkload),
    leases: (await kube.list('Lease'))
      .filter(({ metadata }) => !metadata.name.startsWith('apiserver-'))
      .map(recordLease),
    objects,
    events,
  };
}
