import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import pMap from 'p-map';
import { connect } from '../../aws/client.js';
import { describeProblem } from '../../config/model.js';
import type { Check } from '../../runtime/access-check.js';
import { FLEET_PARTITION } from '../../runtime/dispatcher.js';
import { readLeases } from '../../store/overview.js';
import { limitTo, TIMING } from '../../util/deadline.js';
import { messageOf } from '../../util/text.js';
import type { Caller } from '../context.js';
import { openContext, readDeployment, select } from '../context.js';
import type { Call } from '../options.js';
import type { Line, Result } from '../terminal.js';

async function askFunction(
  { session }: Caller,
  FunctionName: string,
  id: string,
  interrupt: AbortSignal,
): Promise<Check[]> {
  try {
    const client = connect(LambdaClient, session, limitTo(TIMING.status.interval, interrupt));
    const { Payload, FunctionError } = await client.send(
      new InvokeCommand({ FunctionName, Payload: JSON.stringify({ check: id }) }),
    );
    const text = Payload?.transformToString() ?? '';
    if (FunctionError) throw new Error(text.slice(0, 300));
    return JSON.parse(text) as Check[];
  } catch (error) {
    const fix = 'Check that you may invoke it. In a VPC, it needs a NAT gateway or endpoints for the AWS APIs.';
    return [{ name: 'The deployed function answers', ok: false, detail: messageOf(error), fix }];
  }
}

export async function doctor(call: Call): Promise<Result> {
  const context = await openContext(call);
  const { table, clock } = context.platform;
  const { dispatchFunction } = await readDeployment(call, context);
  const { jobs, invalid } = select(call, context);
  const [dispatch] = await readLeases(table, FLEET_PARTITION, ['dispatch'], clock.now());
  const ticking = clock.now() - Date.parse(dispatch?.lastCompleteRun ?? '') < 3 * TIMING.status.interval;
  const tick = {
    detail: `last tick: ${dispatch?.lastCompleteRun ?? 'never'}`,
    fix: "Check that the EventBridge rule is enabled, and read the dispatch function's log.",
  };
  const checks: (Check & { subject: string })[] = [
    { subject: 'deployment', name: 'The schedule ticks', ok: ticking, ...(!ticking && tick) },
    ...invalid.map(({ id, problems }) => ({
      subject: id,
      name: 'The parameter is valid',
      ok: false,
      detail: problems.map(describeProblem).join('; '),
      fix: 'Correct the parameter.',
    })),
  ];
  const ids = jobs.filter(({ origin }) => origin === 'parameter').map(({ config }) => config.id);
  const ask = async (subject: string): Promise<typeof checks> =>
    (await askFunction(context, dispatchFunction, subject, call.interrupt)).map((check) => ({ subject, ...check }));
  checks.push(...(await pMap(ids, ask, { concurrency: 4 })).flat());
  const ok = checks.every((check) => check.ok);
  const lines = checks.flatMap(({ subject, name, ok: passed, detail, fix }): Line[] => [
    [passed ? ['green', 'ok    '] : ['red', 'FAILED'], `  ${subject}: ${name}`],
    ...(passed ? [] : [`        ${detail}`, `        Fix: ${fix}`]),
  ]);
  return { json: { ok, checks }, lines, exitCode: ok ? 0 : 1 };
}
