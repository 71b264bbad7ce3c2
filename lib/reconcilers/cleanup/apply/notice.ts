import { runNewsOf } from '../../../findings/delivery/news.js';
import type { TrackedFinding } from '../../../findings/model.js';
import { isAbout } from '../../../findings/model.js';
import { stackSubject } from '../../../findings/subject.js';
import { AUDIENCES, readOutbox } from '../../../store/outbox.js';
import { snoozesFor } from '../../../store/snoozes.js';
import { messageOf } from '../../../util/text.js';
import { publishNews } from '../../run/announce.js';
import type { ClusterFacts } from '../model.js';
import type { EvaluatedCandidate } from '../plan/model.js';
import { withheldFinding } from '../report/candidates.js';
import type { CleanupRun } from '../run.js';

/**
 * Ensures that subscribers have been notified of a deletion by rule, and throws if they cannot be. A command has no
 * subscribers, and informs its operator instead.
 */
export async function requireNotice(
  run: CleanupRun,
  evaluation: EvaluatedCandidate,
  cluster: ClusterFacts,
): Promise<void> {
  const { subscribers, clock, table } = run;
  const { findings } = run.leased;
  const { candidate, decision } = evaluation;
  if (decision.dueAt === undefined || !subscribers) return;
  const subject = stackSubject(candidate.id);
  const isNotice = (finding: TrackedFinding): boolean =>
    finding.cluster === cluster.config.id && finding.deletesAt !== undefined && isAbout(finding, subject);
  if (findings.announced.some(isNotice)) {
    if ((await readOutbox(table)).some(({ opened }) => opened.some(isNotice)))
      throw new Error(`the deletion of ${candidate.id} could not be announced yet, so it has not begun`);
    return;
  }

  // No earlier run announced the deletion, as the wait was shorter than one interval, so publish the notice now. If
  // publishing fails, the outbox takes over.
  findings.update(
    { findings: [withheldFinding(evaluation, cluster)], covers: () => false },
    cluster.config.id,
    clock.now(),
  );
  const notices = findings.open.filter(isNotice);
  const snoozes = await snoozesFor(table, notices, clock.now());
  if (notices.some(({ id }) => snoozes.has(id))) return;
  const changes = { opened: notices, closed: [], deletions: [] };
  const { id, account, region } = cluster.config;
  try {
    for (const audience of AUDIENCES)
      await publishNews(subscribers, audience, [runNewsOf({ cluster: id, account, region }, changes, notices.length)]);
  } catch (error) {
    throw new Error(
      `the deletion of ${candidate.id} could not be announced, so it has not begun (${messageOf(error)})`,
    );
  }
  findings.markAnnounced(changes);
}
