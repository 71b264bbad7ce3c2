import { edited } from './routes.js';

export const PROBE_WRITES = ['createProbe', 'updateProbe', 'setProbeStatus', 'deleteProbe'];

export const probesOf = (world) =>
  [...world.list('Ingress'), ...world.list('HTTPRoute')].filter(({ isProbe }) => isProbe);

/** The part of the product's KubeReader and KubeWriter that probes use. */
export function probeClientsOf(world) {
  const fieldsOf = ({ className, gateway, annotations, path }) => ({
    className,
    gateways: [gateway],
    annotations,
    routes: path ? [{ path }] : [],
  });
  function change({ kind, id, uid }, fields) {
    const probe = world.get(kind, id);
    if (probe?.uid !== uid) return { result: 'changed' };
    return { result: 'done', probe: kind === 'HTTPRoute' ? edited(world, probe, fields) : world.update(probe, fields) };
  }
  return {
    probesIn: () => probesOf(world),
    dryRunProbe: () => ({ result: 'done' }),
    dryRunService: () => ({ result: 'done' }),
    createProbe(manifest) {
      const id = `${manifest.namespace}/${manifest.name}`;
      if (world.get(manifest.kind, id)) return { result: 'changed' };
      return { result: 'done', probe: world.create(manifest.kind, id, { ...fieldsOf(manifest), isProbe: true }) };
    },
    updateProbe: (probe, manifest) => change(probe, fieldsOf(manifest)),
    setProbeStatus: (probe, statusAddresses) => change(probe, { statusAddresses }),
    deleteProbe({ kind, id, uid }) {
      if (world.get(kind, id)?.uid !== uid) return { result: 'changed' };
      world.delete(world.get(kind, id));
      return { result: 'done', probe: world.get(kind, id) };
    },
  };
}

/** What a working leader of the AWS Load Balancer Controller does with probes. */
export function answerLbcProbes(world) {
  for (const probe of probesOf(world).filter(
    ({ annotations }) => annotations['kubernetes.io/ingress.class'] === 'alb',
  )) {
    if (probe.isAnswered) continue;
    const isDeep = 'alb.ingress.kubernetes.io/listen-ports' in probe.annotations;
    world.update(probe, { isAnswered: true, finalizers: isDeep ? ['ingress.k8s.aws/resources'] : [] });
    world.record(probe, 'Warning', isDeep ? 'FailedBuildModel' : 'FailedLoadGroupID');
  }
}
