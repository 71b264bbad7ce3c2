import type { ClusterConfig } from '../../config/model.js';
import type { Finding } from '../../findings/catalogue/index.js';
import { findingOf } from '../../findings/catalogue/index.js';
import { stackSubject } from '../../findings/subject.js';
import type { CleanupDryRun } from '../../reconcilers/cleanup/reconciler.js';
import { commandDeadline } from '../../reconcilers/run/dry-run.js';
import type { ClusterAccess, ClusterConnector } from '../../reconcilers/run/platform.js';
import { messageOf } from '../../util/text.js';

/** Opens a cluster's clients, calls `use`, and closes them. */
export async function withAccess<Access extends ClusterAccess, T>(
  connector: ClusterConnector<Access>,
  config: ClusterConfig,
  use: (access: Access) => Promise<T>,
): Promise<T> {
  const deadline = commandDeadline(connector);
  const access = connector.access(config, deadline);
  try {
    return await use(access);
  } finally {
    access.close();
  }
}

/** A finding for each stack that a dry run could not read. */
export const unreadStackFindings = ({ failures }: CleanupDryRun): Finding[] =>
  failures.map(({ id, error }) =>
    findingOf('run-failed', { subject: stackSubject(id), error: messageOf(error), inDryRun: true }),
  );
