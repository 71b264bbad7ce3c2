import { omit } from 'es-toolkit';
import pMap from 'p-map';
import { describeProblem } from '../../config/model.js';
import type { Job } from '../../reconcilers/run/platform.js';
import { messageOf } from '../../util/text.js';
import { SECOND } from '../../util/time.js';
import type { Caller, DeployedWarden } from '../caller.js';
import type { ClusterFlags } from '../clusters/select.js';
import { selectJobs } from '../clusters/select.js';
import type { Check } from './check.js';
import { TOKEN_CHECK } from './check.js';
import type { SubjectCheck } from './deployment.js';
import { checkConcurrency, checkFleets, checkSchedule, checkTopics, noteUnenrolled } from './deployment.js';

/** The deployed function checks with its own role and network, which are not the caller's. */
async function checkThroughFunction(caller: Caller, functionName: string, id: string, step?: string): Promise<Check[]> {
  try {
    return (await caller.invokeFunction(functionName, { check: id, step })) as Check[];
  } catch (error) {
    const fix = 'Check that you may invoke it. In a VPC, it needs a NAT gateway or endpoints for the AWS APIs.';
    return [{ name: 'The deployed function answers', ok: false, detail: messageOf(error), fix }];
  }
}

/** Sends each controller a probe, and waits for as long as a healthy one could take. */
async function probeThroughFunction(warden: DeployedWarden, functionName: string, id: string): Promise<Check[]> {
  const { clock, interrupt } = warden.platform;
  const ask = (step: string): Promise<Check[]> => checkThroughFunction(warden, functionName, id, step);
  const sent = await ask('send');
  const sentAt = clock.now();
  if (sent.every(({ waitFor }) => waitFor === undefined)) return sent;
  warden.progress(`${id}: waiting for the controllers to answer their probes…`);
  for (
    let latest = sent;
    latest.some(({ waitFor = 0 }) => clock.now() < sentAt + waitFor) && !interrupt?.aborted;
    latest = await ask('read')
  )
    await clock.sleep(2 * SECOND);
  const ended = await ask('end');
  return sent.map(({ waitFor, ...check }) =>
    waitFor === undefined
      ? check
      : omit(ended.find(({ name }) => name === check.name) ?? { ...check, waitFor }, ['waitFor']),
  );
}

/** Checks the deployment, and then the named cluster or all of them. */
export async function runDoctor(warden: DeployedWarden, flags: ClusterFlags): Promise<SubjectCheck[]> {
  const { dispatchFunction, concurrency, topics, hasPagerDuty } = await warden.readDeployment();
  const { jobs, invalid } = selectJobs(flags, warden);
  async function checkOne({ config: { id, probe } }: Job): Promise<SubjectCheck[]> {
    const ofAccess = await checkThroughFunction(warden, dispatchFunction, id);
    const isReachable = ofAccess.some(({ name, ok }) => ok && name === TOKEN_CHECK);
    const ofProbes =
      isReachable && probe.every !== 'off' ? await probeThroughFunction(warden, dispatchFunction, id) : [];
    return [...ofAccess, ...ofProbes].map((check) => ({ subject: id, ...check }));
  }
  return [
    await checkSchedule(warden.platform),
    await checkConcurrency(warden, concurrency),
    ...(await checkTopics(warden, omit(topics, hasPagerDuty ? ['pagers'] : []))),
    ...(flags.cluster === undefined ? await checkFleets(warden) : []),
    ...invalid.map(({ id, problems }) => ({
      subject: id,
      name: 'The parameter is valid',
      ok: false,
      detail: problems.map(describeProblem).join('; '),
      fix: 'Correct the parameter.',
    })),
    ...(
      await pMap(
        jobs.filter(({ origin }) => origin === 'parameter'),
        checkOne,
        { concurrency: 4 },
      )
    ).flat(),
    ...(flags.cluster === undefined ? await noteUnenrolled(warden) : []),
  ];
}
