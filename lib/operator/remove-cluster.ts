import { parseFleet } from '../config/fleet.js';
import { clusterKeyOf } from '../config/incarnation.js';
import type { ClusterConfig } from '../config/model.js';
import { describeProblem } from '../config/model.js';
import { kubectlFor } from '../kube/kubectl.js';
import { PROBE_LABEL } from '../kube/probe-model.js';
import { command, msg } from '../util/message.js';
import { messageOf } from '../util/text.js';
import type { SeenFleet, WardenSession } from './caller.js';
import type { ClusterFlags } from './clusters/select.js';
import { unknownCluster } from './clusters/select.js';
import { CommandError, UsageError } from './errors.js';
import { clearProbes } from './remove-probes.js';

/** The removal of a cluster's parameter, and what follows from it. */
export interface Removal {
  /** The full SSM name. */
  parameter: string;
  /** Not set for an invalid parameter whose cluster the warden has no record of. */
  config?: ClusterConfig;
  /** The cluster's config afterwards, if a fleet or another parameter takes over. */
  successor?: ClusterConfig;
  /** What will govern the cluster, in sentences. */
  afterwards: string[];
}

function describeSuccessor({ id, fleet, status, heal, cleanup }: ClusterConfig): string[] {
  const governor = fleet ? `The fleet ${fleet}` : `The parameter of ${id}`;
  return [
    `${governor} then governs the cluster, with status.mode ${status.mode}, heal.mode ${heal.mode} and cleanup.mode ${cleanup.mode}.`,
    ...(cleanup.mode === 'enforce'
      ? ['Its leaks are then deleted without an approval. To prevent that, keep a parameter with cleanup.mode observe.']
      : []),
  ];
}

function describeNoSuccessor(name: string | undefined, { invalid, unlisted = [] }: SeenFleet): string[] {
  const doubts = [
    ...invalid
      .filter(({ clusterName }) => clusterName === undefined || clusterName === name)
      .map((other) => `${other.name} is invalid (${other.problems.map(describeProblem).join('; ')})`),
    ...unlisted.map(({ subject }) => `the clusters of ${subject.name} cannot be listed`),
  ];
  return doubts.length > 0
    ? doubts.map((doubt) => `For now nothing takes the cluster over, but ${doubt}. That may change once it is fixed.`)
    : ['No fleet enrols the cluster, so the warden then leaves it alone.'];
}

/** Works out what the warden would do with a cluster if its parameter were gone. Changes nothing. */
export async function planRemoval(warden: WardenSession, flags: ClusterFlags, id: string): Promise<Removal> {
  const { parameters, home, fleet, records } = warden;
  const existing = await parameters.clusters(flags.prefix);
  const parameter = existing.find((entry) => entry.id === id);
  if (!parameter) {
    const { fleet: enrolledBy } = fleet.clusters.find((config) => config.id === id) ?? {};
    if (!enrolledBy) throw unknownCluster(flags, parseFleet(existing, home), id);
    throw new UsageError(
      `${id} has no parameter of its own; the fleet ${enrolledBy} enrols it. Narrow that fleet's match.`,
    );
  }

  const { clusterName } = fleet.invalid.find(({ name }) => name === parameter.name) ?? {};
  const recorded = records.map((record) => record.config).filter(({ hasSuccessor }) => !hasSuccessor);
  const config = [...fleet.clusters, ...recorded].find((other) => other.id === id);
  const others = existing.filter((entry) => entry !== parameter);
  const after = await warden.enrolFrom(parseFleet(others, home, await parameters.fleets(flags.prefix)));
  // An invalid parameter holds back every cluster of its name, so look for whichever cluster is new.
  const successors = after.clusters.filter(
    ({ arn }) => arn === config?.arn || fleet.clusters.every((before) => before.arn !== arn),
  );
  const record = recorded.find((other) => clusterKeyOf(other) === config?.arn);
  const sweepsLater = record?.cleanup.afterClusterDeletion && record.cleanup.mode === 'enforce';
  const afterwards =
    successors.length > 0
      ? successors.flatMap(describeSuccessor)
      : [
          ...describeNoSuccessor(config?.name ?? clusterName, after),
          ...(sweepsLater
            ? ['If the cluster is deleted within a week, afterClusterDeletion still deletes its stacks.']
            : []),
        ];
  return {
    parameter: parameter.name,
    config,
    successor: successors.find(({ arn }) => arn === config?.arn) ?? successors[0],
    afterwards,
  };
}

function probesRemain(error: unknown, { home }: WardenSession, parameter: string, config: ClusterConfig): CommandError {
  const deleteParameter = command`aws ssm delete-parameter --region ${home.region} --name ${parameter}`;
  const deleteProbes = kubectlFor(config)`-n ${config.probe.namespace} delete ingress -l ${PROBE_LABEL}`;
  return new CommandError(
    msg`The parameter stays, since the cluster's probes cannot be removed (${messageOf(error)}). Set probe.every to off, let the warden remove them in its next run, and run this again. Or do both by hand: ${deleteParameter} && ${deleteProbes}`,
  );
}

/** Removes the probes and then the parameter, after which no run would remove them. Returns the probes' ids. */
export async function removeCluster(
  warden: WardenSession,
  { parameter, config, successor }: Removal,
): Promise<string[]> {
  const { changes, parameters } = warden;
  const successorProbes = successor && successor.probe.every !== 'off' && successor.status.mode !== 'off';
  const cleared =
    config && !successorProbes
      ? await clearProbes(warden, config).catch((error: unknown) => {
          throw probesRemain(error, warden, parameter, config);
        })
      : undefined;
  try {
    await changes.make(`removed ${parameter}`, () => parameters.remove(parameter));
  } catch (error) {
    await cleared?.lease.release();
    throw error;
  }
  // A run that was queued with the old parameter could send a new probe. The lease is left to expire, which outlasts
  // that run's message. A successor's runs remove such a probe themselves.
  if (successor || config?.probe.every === 'off') await cleared?.lease.release();
  return cleared?.removed ?? [];
}
