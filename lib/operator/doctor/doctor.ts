import { omit } from 'es-toolkit';
import pMap from 'p-map';
import * as z from 'zod';
import type { ClusterConfig } from '../../config/model.js';
import { findingOf } from '../../findings/catalogue/index.js';
import { readFleetMemory } from '../../runtime/enrolment.js';
import { messageOf } from '../../util/text.js';
import { SECOND } from '../../util/time.js';
import type { WardenFlags, WardenSession } from '../caller.js';
import { callersFlags } from '../caller.js';
import type { ClusterFlags } from '../clusters/select.js';
import { selectJobs } from '../clusters/select.js';
import type { CheckResult, PrintedCheck } from './check.js';
import { printCheck, printedCheckSchema, TOKEN_CHECK } from './check.js';
import { checkConcurrency, checkEnrolment, checkFleet, checkSchedule, checkTopics } from './deployment.js';
import type { ProbeStep } from './probes.js';
import { checkPaging } from './test-page.js';

/** A printed check, with what it is about: the deployment, a fleet or a cluster. */
export type DoctorLine = PrintedCheck & { subject: string };

/** Invokes the deployed function for one cluster: its access checks or, with `step`, one step of its probes. */
type InvokeCheck = (step?: ProbeStep) => Promise<PrintedCheck[]>;

/** Sends each controller a probe, and waits for as long as a healthy one could take. */
async function probeThroughFunction(
  { platform: { clock, interrupt }, progress }: WardenSession,
  id: string,
  invokeCheck: InvokeCheck,
): Promise<PrintedCheck[]> {
  const sent = await invokeCheck('send');
  const sentAt = clock.now();
  if (sent.every(({ waitFor }) => waitFor === undefined)) return sent;
  progress(`${id}: waiting for the controllers to answer their probes…`);
  const mayStillAnswer = ({ waitFor = 0 }: PrintedCheck): boolean => clock.now() < sentAt + waitFor;
  for (let latest = sent; latest.some(mayStillAnswer) && !interrupt?.aborted; latest = await invokeCheck('read'))
    await clock.sleep(2 * SECOND);
  const ended = await invokeCheck('end');
  return sent.map((check) =>
    check.waitFor === undefined ? check : omit(ended.find(({ name }) => name === check.name) ?? check, ['waitFor']),
  );
}

/** The deployed function checks with its own role and network, which are not the caller's. */
async function checkThroughFunction(
  warden: WardenSession,
  { id, probe }: ClusterConfig,
  { functionName, doctorRun, wardenFlags }: { functionName: string; doctorRun: string; wardenFlags: string[] },
): Promise<DoctorLine[]> {
  const invokeCheck: InvokeCheck = async (step) => {
    try {
      return z
        .array(printedCheckSchema)
        .parse(await warden.invokeFunction(functionName, { check: id, step, doctorRun, wardenFlags }));
    } catch (error) {
      const finding = findingOf('function-unreachable', { error: messageOf(error) });
      return [printCheck({ name: 'The deployed function answers', finding }, wardenFlags)];
    }
  };
  const accessChecks = await invokeCheck();
  const isReachable = accessChecks.some(({ name, ok }) => ok && name === TOKEN_CHECK);
  const probeChecks = isReachable && probe.every !== 'off' ? await probeThroughFunction(warden, id, invokeCheck) : [];
  return [...accessChecks, ...probeChecks].map((check) => ({ subject: id, ...check }));
}

/** Checks the deployment, and then the named cluster or all of them. */
export async function runDoctor(
  warden: WardenSession,
  flags: ClusterFlags & WardenFlags & { page?: boolean },
): Promise<DoctorLine[]> {
  const { platform, fleet } = warden;
  const { dispatchFunction: functionName, concurrency, topics, hasPagerDuty } = await warden.readDeployment();
  const { jobs, invalid } = selectJobs(flags, warden);
  const wardenFlags = callersFlags(flags);
  const line = (subject: string, result: CheckResult): DoctorLine => ({ subject, ...printCheck(result, wardenFlags) });
  const checksAllClusters = flags.cluster === undefined;

  const deploymentChecks = [
    await checkSchedule(platform),
    await checkConcurrency(warden, concurrency),
    ...(await checkTopics(warden, omit(topics, hasPagerDuty ? ['pagers'] : []))),
  ];
  const { listings } = await readFleetMemory(platform.table, fleet);
  const enrolled = jobs.filter(({ origin }) => origin === 'parameter');
  const doctorRun = platform.newRunId();
  const clusterChecks = await pMap(
    enrolled,
    ({ config }) => checkThroughFunction(warden, config, { functionName, doctorRun, wardenFlags }),
    { concurrency: 4 },
  );
  const enrolmentCheck = checksAllClusters ? await checkEnrolment(warden) : undefined;
  const pageFor = checksAllClusters ? undefined : jobs[0]?.config;
  const pagingChecks = flags.page ? [await checkPaging(warden, { functionName, hasPagerDuty }, pageFor)] : [];
  return [
    ...deploymentChecks.map((result) => line('deployment', result)),
    ...(checksAllClusters ? fleet.rules : []).map((rule) => line(`fleet ${rule.id}`, checkFleet(rule, listings))),
    ...invalid.map((parameter) =>
      line(parameter.id, { name: 'The parameter is valid', finding: findingOf('invalid-parameter', parameter) }),
    ),
    ...clusterChecks.flat(),
    ...(enrolmentCheck?.finding ? [line('deployment', enrolmentCheck)] : []),
    ...pagingChecks.map((result) => line('deployment', result)),
  ];
}
