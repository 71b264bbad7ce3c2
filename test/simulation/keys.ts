// A stack's key is `Ingress NAME`, `Service NAME` or `Gateway NAME`, with namespace/name or a group.
// The cloud provider's are `Classic NAME UID` and `Nlb NAME UID`.

export const GROUP = 'alb.ingress.kubernetes.io/group.name';
export const FRONTEND = 'alb.ingress.kubernetes.io/enable-frontend-nlb';
const PROVIDER_FINALIZER = 'service.kubernetes.io/load-balancer-cleanup';
const GATEWAY_FINALIZER = 'gateway.k8s.aws/alb';

export const isGroup = (key) => !key.includes('/');
export const isProviders = (key) => /^(Classic|Nlb)/.test(key);

/** The kind and name of the object that the stack is called after. */
export const namesakeOf = (key) =>
  key
    .replace(/^(Classic|Nlb)/, 'Service')
    .split(' ', 2)
    .join(' ');

export function finalizerOf(key) {
  if (isProviders(key)) return PROVIDER_FINALIZER;
  if (key.startsWith('Gateway')) return GATEWAY_FINALIZER;
  if (key.startsWith('Service')) return 'service.k8s.aws/resources';
  return isGroup(key) ? `group.ingress.k8s.aws/${key.split(' ')[1]}` : 'ingress.k8s.aws/resources';
}

/** The start of LBC's tags and labels for a stack. */
export const prefixOf = (key) => `${key.split(' ')[0].toLowerCase()}.k8s.aws${key.startsWith('Gateway') ? '.alb' : ''}`;

/** Whether a controller gives it a load balancer. `provided` is `Classic` or `Nlb`. */
export const isServed = ({ className, loadBalancerClass, provided }) =>
  Boolean(className === 'alb' || loadBalancerClass || provided);

export const wantedBy = ({ kind, id, uid, provided, annotations }) =>
  provided ? `${provided} ${id} ${uid}` : `${kind} ${annotations[GROUP] ?? id}`;

export const heldBy = ({ kind, id, uid, provided, finalizers }) =>
  finalizers.flatMap((finalizer) => {
    if (finalizer === PROVIDER_FINALIZER) return `${provided} ${id} ${uid}`;
    if (finalizer === GATEWAY_FINALIZER || finalizer.endsWith('k8s.aws/resources')) return `${kind} ${id}`;
    return finalizer.startsWith('group.') ? `${kind} ${finalizer.split('/')[1]}` : [];
  });

/** The id that the warden gives a stack of LBC's. */
export const idOfStack = (key) =>
  key.replace(/^\w+ /, (kind) => (kind === 'Gateway ' ? 'gateway-alb:' : `${kind.trim().toLowerCase()}:`));

/** Whether a rule is the one that the cloud provider made for this stack's NLB. */
export const namesNlbOf = ({ description }, key) =>
  description === `kubernetes.io/rule/nlb/client=a${key.split(' ')[2]}`;
