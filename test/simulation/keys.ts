// A stack's key is `Ingress NAME` or `Service NAME`, with namespace/name or a group, or `Classic NAME UID`.

export const GROUP = 'alb.ingress.kubernetes.io/group.name';
const CLASSIC_FINALIZER = 'service.kubernetes.io/load-balancer-cleanup';

export const isGroup = (key) => !key.includes('/');
export const isClassic = (key) => key.startsWith('Classic');

/** The kind and name of the object that the stack is called after. */
export const namesakeOf = (key) => key.replace('Classic', 'Service').split(' ', 2).join(' ');

export function finalizerOf(key) {
  if (isClassic(key)) return CLASSIC_FINALIZER;
  if (key.startsWith('Service')) return 'service.k8s.aws/resources';
  return isGroup(key) ? `group.ingress.k8s.aws/${key.split(' ')[1]}` : 'ingress.k8s.aws/resources';
}

/** Whether a controller gives it a load balancer. */
export const isServed = ({ className, loadBalancerClass, classic }) =>
  Boolean(className === 'alb' || loadBalancerClass || classic);

export const wantedBy = ({ kind, id, uid, classic, annotations }) =>
  classic ? `Classic ${id} ${uid}` : `${kind} ${annotations[GROUP] ?? id}`;

export const heldBy = ({ kind, id, uid, finalizers }) =>
  finalizers.flatMap((finalizer) => {
    if (finalizer === CLASSIC_FINALIZER) return `Classic ${id} ${uid}`;
    if (finalizer.endsWith('k8s.aws/resources')) return `${kind} ${id}`;
    return finalizer.startsWith('group.') ? `${kind} ${finalizer.split('/')[1]}` : [];
  });

/** The id that the warden gives a stack of LBC's. */
export const idOfStack = (key) => key.replace(/^\w+ /, (kind) => `${kind.trim().toLowerCase()}:`);
