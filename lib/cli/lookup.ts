import { ConfigError, type Home } from '../config/model.js';
import { parseCluster } from '../config/parse.js';
import { CLUSTER_ARN } from '../config/schema.js';
import { describeFailure } from '../findings/failure.js';
import { idOf } from '../kube/model.js';
import type { Case } from '../reconcilers/cleanup/model.js';
import type { Review } from '../reconcilers/cleanup/plan/planner.js';
import type { Access, Job } from '../reconcilers/platform.js';
import type { Context } from './context.js';
import { previewCleanup, withAccess } from './preview.js';
import { CliError, WRONG_CALL } from './terminal.js';

/** A job at the default settings, for a cluster that is known only by its name or ARN. */
export function jobFromNothing(name: string, home: Home): Job {
  const [, partition = home.partition, , account = home.account, id = name] = CLUSTER_ARN.exec(name) ?? [];
  try {
    return {
      config: parseCluster(id, JSON.stringify({ name }), { ...home, partition, account }),
      tagPeers: [],
      origin: 'operator',
    };
  } catch (error) {
    throw error instanceof ConfigError
      ? new CliError(`"${name}" is not a cluster name; see: ingress-warden cluster list`, WRONG_CALL)
      : error;
  }
}

/** Reviews a cluster for a command. A failure to reach it becomes one sentence with the next step. */
export async function withReview<T>(
  { platform }: Context,
  job: Job,
  use: (review: Review, access: Access) => Promise<T>,
): Promise<T> {
  return withAccess(platform, job.config, async (access) => {
    const review = await previewCleanup(platform, job, access, platform.table).catch((error: unknown) => {
      const { summary, evidence, next } = describeFailure(error, job.config, job.config.id);
      throw new CliError(`${summary} (${evidence.join('; ')}) ${next}`);
    });
    if (!review)
      throw new CliError(
        `Cluster ${job.config.id} still exists but has no parameter; add it with: ingress-warden cluster add`,
      );
    return use(review, access);
  });
}

/** The cases that a stack id, namespace/name, group, resource id or DNS name stands for. */
export function findCases({ survey: { cases } }: Review, text: string, { optional = false } = {}): Case[] {
  const wanted = text.toLowerCase().replace(/\.$/, '');
  const names = ({ stack }: Case): string[] => [
    stack.id,
    stack.name,
    ...stack.parts.flatMap(({ id, loadBalancer }) => [id, loadBalancer?.dnsName ?? id, loadBalancer?.name ?? id]),
  ];
  const objects = ({ terminating, claims }: Case): string[] =>
    [...terminating, ...claims.map(({ object }) => object)].map(idOf);
  for (const keysOf of [({ id }: Case) => [id], names, ({ terminating }: Case) => terminating.map(idOf), objects]) {
    const found = cases.filter((subject) => keysOf(subject).some((key) => key.toLowerCase() === wanted));
    if (found.length > 0) return found;
  }
  if (optional) return [];
  throw new CliError(
    `No stack of this cluster goes by "${text}"; to see those in question, run: ingress-warden plan`,
    WRONG_CALL,
  );
}
