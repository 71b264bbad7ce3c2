import { buildsElsewhere, describeInstall, describePublishing } from '../../../controllers/discovery/installs.js';
import type { Install } from '../../../controllers/profiles/profile.js';
import type { Finding } from '../../../findings/model.js';
import type { ClusterView } from '../cluster-reads.js';

/** Says where the workloads leave the warden unsure. That matters only for classes that it is asked to serve. */
export function describeUnclearInstalls({ installs, map, config, vpcId }: ClusterView): Finding[] {
  const { discover, classes } = config.status;
  const isAskedFor = (install: Install): boolean =>
    discover || Object.keys(classes).some((name) => map.classes.get(name)?.some((entry) => entry.install === install));
  const evidence = [
    ...(installs.error && (discover || installs.unknown) ? [`the workloads cannot be read: ${installs.error}`] : []),
    ...map.installs.flatMap((install) => {
      if (install.scaledToZero) return [];
      if (buildsElsewhere(install, { ...config, vpcId }))
        return [`${describeInstall(install)} builds its load balancers outside ${vpcId}`];
      return install.publishes.type === 'unknown' && isAskedFor(install)
        ? [`${describeInstall(install)} ${describePublishing(install.publishes)}`]
        : [];
    }),
  ];
  if (evidence.length === 0) return [];
  return [
    {
      kind: 'source-unknown',
      subject: { type: 'cluster', name: config.id },
      summary: 'The warden cannot tell what some controllers publish, so it replaces no address of theirs.',
      evidence,
      next: 'Correct what is named. An entry under status.classes lets the warden fill an empty status all the same.',
    },
  ];
}
