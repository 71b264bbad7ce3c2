export const CLEANUP = 'lib/reconcilers/cleanup';

export const STATUS = 'lib/reconcilers/status';

const INCIDENTS = 'lib/findings/delivery/incidents.ts';

/** The choices under which the warden deletes most by its own rules. */
const CALM = {
  mode: 'enforce',
  stuckAfter: 0,
  maxOrphans: 100,
  neighbour: 'none',
  faultRate: 0,
  pauseRate: 0,
  sweepRate: 0,
};

/**
 * Each takes one measure out of a copy of the source: the file, what to find in it, and what to put there.
 * `caughtAs` is the violation that must follow. `seed` is where the search for it starts, which only saves time.
 * So does `given`, which fixes some of a seed's choices, so that a rare history comes up soon.
 */
export const MUTANTS = {
  'the fencing check': {
    edit: ['lib/store/lease.ts', 'table.write(changes, { key, ifAll })', 'table.write(changes)'],
    caughtAs: 'two writers',
    given: { faultRate: 0.03 },
    seed: 5,
  },
  'the re-read': {
    edit: [`${CLEANUP}/apply/executor.ts`, /await this.context.readObjects\(.*\)/, 'this.snapshot.objects'],
    caughtAs: 'claimed:',
    given: { ...CALM, focus: 'orphans', restless: 0.15 },
    seed: 27,
  },
  'the read order': {
    edit: [
      `${CLEANUP}/observe/snapshot.ts`,
      /(const inventory = await inventoryForCleanup.*\n)(.*const objects = await .*\n)/,
      '$2$1',
    ],
    caughtAs: 'read order:',
    given: { ...CALM, focus: 'node ports', restless: 0.3 },
    seed: 14,
  },
  'the grace': { edit: [`${CLEANUP}/plan/decide.ts`, '+ config.orphanGrace', ''], caughtAs: 'no grace:', seed: 13 },
  'the breaker': {
    edit: [`${CLEANUP}/observe/circuit-breaker.ts`, 'orphans.length <= maxOrphans', 'true'],
    caughtAs: 'breaker:',
    given: { ...CALM, focus: 'orphans', maxOrphans: 1 },
    seed: 12,
  },
  'the lapse of an approval on a new claim': {
    edit: [`${CLEANUP}/plan/approvals.ts`, '!isSubset(approval.claims, claimKeysOf(candidate))', 'false'],
    caughtAs: 'claimed:',
    given: { ...CALM, mode: 'observe', focus: 'namesakes', restless: 0.04 },
    seed: 47,
  },
  'the look at interfaces before a revoke': {
    edit: [`${CLEANUP}/apply/delete-stack.ts`, 'interfaces.length === 0', 'true'],
    caughtAs: 'revoked while it was in use',
    given: { sharesBackendGroup: false },
    seed: 1,
  },
  'the restart of the grace for a re-created cluster': {
    edit: [`${CLEANUP}/state.ts`, 'const wasWatched = isSameCluster &&', 'const wasWatched ='],
    caughtAs: 'no grace:',
    seed: 179,
  },
  'the wait for the controller': {
    edit: [`${CLEANUP}/plan/decide.ts`, /\+ config.stuckAfter/g, ''],
    caughtAs: 'not yet stuck:',
    given: { ...CALM, stuckAfter: 900_000, chaosTicks: 40 },
    seed: 8,
  },
  "the breaker's memory": {
    edit: [`${CLEANUP}/state.ts`, 'isUnclaimed ? known.isHeldByBreaker', 'false ? true'],
    caughtAs: 'breaker:',
    given: { ...CALM, focus: 'orphans', maxOrphans: 1, approvalRate: 0.15, restless: 0.04 },
    seed: 731,
  },
  'the cluster tag': {
    edit: [`${CLEANUP}/ownership/stacks.ts`, '&& clusterTags[0] === clusterTagFor(stackId, cluster)', ''],
    caughtAs: 'not ours:',
    seed: 10,
  },
  'the VPC': {
    edit: ['lib/reconcilers/run/elb-index.ts', 'resource.vpcId === vpcId', 'true'],
    caughtAs: 'not ours:',
    seed: 15,
  },
  "the neighbours' claims": {
    edit: [`${CLEANUP}/ownership/neighbour-claims.ts`, '!answers?.claims.length', 'true'],
    caughtAs: "the neighbour's:",
    seed: 215,
  },
  'asking the neighbours again': {
    edit: [`${CLEANUP}/observe/neighbours.ts`, 'this.claimFinders.clear();', ''],
    caughtAs: "the neighbour's:",
    given: { ...CALM, neighbour: 'enrolled', focus: 'green', troubled: 'loadBalancerSettings' },
    seed: 5,
  },
  'the hold for a neighbour that cannot be asked': {
    edit: [`${CLEANUP}/plan/guards/outside-use.ts`, '...describeHealthyTargets(candidate.stack, targets),', ''],
    caughtAs: 'a silent neighbour:',
    given: { ...CALM, neighbour: 'unknown', focus: 'targets' },
    seed: 21,
  },
  'the hold for an enrolled neighbour whose answer is unread': {
    edit: [`${CLEANUP}/plan/guards/outside-use.ts`, 'isAnswerOwed || signsOfUse', 'signsOfUse'],
    caughtAs: 'more with less:',
    given: { ...CALM, neighbour: 'enrolled', focus: 'green', denialRate: 1 },
    seed: 14,
  },
  "the memory of a neighbour's claim": {
    edit: [`${CLEANUP}/state.ts`, 'claimedBefore.filter(', '[].filter('],
    caughtAs: 'last claimed by the neighbour:',
    given: { ...CALM, neighbour: 'enrolled', focus: 'green', chaosTicks: 60 },
    seed: 70,
  },
  'the DNS guard': {
    edit: [`${CLEANUP}/plan/guards/outside-use.ts`, 'found.filter(isSignOfUse)', '[]'],
    caughtAs: 'pointed at:',
    seed: 308,
  },
  "the exception for external-dns's records": {
    edit: [`${CLEANUP}/model.ts`, '!pointer.keptByExternalDns', 'true'],
    caughtAs: 'leaks',
    seed: 153,
  },
  'the guard for a load balancer that fails open': {
    edit: [`${CLEANUP}/plan/guards/targets.ts`, 'amount === 0', 'true'],
    caughtAs: 'failing open:',
    seed: 126,
  },
  "the hourly rate of a stuck deletion's traffic": {
    edit: [`${CLEANUP}/plan/traffic.ts`, '/ measuredFor', '/ HOUR'],
    given: { ...CALM, focus: 'traffic', stuckAfter: 180_000 },
    caughtAs: 'busy:',
    seed: 94,
  },
  'the lapse of an approval on twice the traffic': {
    edit: [`${CLEANUP}/plan/approvals.ts`, 'hourly >= 2 * seen', 'false'],
    caughtAs: 'busy:',
    seed: 126,
  },
  "the end of a sweep's consent with its process": {
    edit: [`${CLEANUP}/apply/deletions.ts`, '&& !decision.bySweep', ''],
    caughtAs: 'only observing:',
    given: { ...CALM, mode: 'observe', focus: 'orphans', sweepRate: 0.3 },
    seed: 6,
  },
  "a sweep's look at the last 15 minutes": {
    edit: [`${CLEANUP}/plan/sweep.ts`, 'serving.length === 0', 'true'],
    caughtAs: 'serving now:',
    seed: 113,
  },
  'the limit on what a sweep overrides': {
    edit: [`${CLEANUP}/plan/sweep.ts`, '!OVERRIDDEN_BY_SWEEP.includes(guard)', 'false'],
    caughtAs: 'pointed at:',
    seed: 485,
  },
  'asking again for a binding': {
    edit: [`${CLEANUP}/apply/executor.ts`, '!this.stacksWithBindingLeft.has(id)', 'true'],
    caughtAs: 'outlives its stack',
    given: { ...CALM, troubled: 'deleteBinding' },
    seed: 18,
  },
  'the look at pauses before each write': {
    edit: ['lib/store/gate.ts', 'requireNone(permit.pauseMaxAge)', 'requireNone(Number.POSITIVE_INFINITY)'],
    caughtAs: 'paused:',
    given: { ...CALM, pauseRate: 0.3, restless: 0.15 },
    seed: 39,
  },
  'the restart of the grace after a pause': {
    edit: [`${CLEANUP}/state.ts`, 'orphanTimer.since > pauseEndsAt', 'true'],
    given: { ...CALM, pauseRate: 0.3, focus: 'orphans' },
    caughtAs: 'no grace:',
    seed: 46,
  },
  'the look at who uses a node port': {
    edit: [`${CLEANUP}/ownership/node-port-rules.ts`, '!usedPorts.some', '![].some'],
    caughtAs: 'port in use:',
    given: { ...CALM, focus: 'node ports', restless: 0.04 },
    seed: 2,
  },
  'the order of a frontend NLB and its ALB': {
    edit: [`${CLEANUP}/apply/delete-stack.ts`, "targetType === 'alb'", 'false'],
    caughtAs: 'leaks',
    seed: 37,
  },
  "the backend group's life with its cluster": {
    edit: [`${CLEANUP}/ownership/classify.ts`, "if (stack.lifetime === 'cluster') return withoutObjects('live');", ''],
    caughtAs: 'still needed:',
    given: { ...CALM, focus: 'orphans', sharesBackendGroup: true },
    seed: 1,
  },
  'the list of Gateways': {
    edit: [`${CLEANUP}/observe/objects.ts`, ', ...(gateways.value ?? [])', ''],
    caughtAs: 'read order:',
    seed: 2,
  },
  "the wait for a binding's controller": {
    edit: [`${CLEANUP}/plan/bindings.ts`, '!owner && !isOverdue(binding, config, now)', 'false'],
    caughtAs: 'not yet stuck: binding',
    given: { ...CALM, focus: 'bindings', stuckAfter: 600_000, chaosTicks: 60 },
    seed: 6,
  },
  'the announcement before a deletion': {
    edit: [`${CLEANUP}/plan/decide.ts`, '!hasHadNotice(input, decision.dueAt)', 'false'],
    caughtAs: 'unannounced:',
    given: CALM,
    seed: 5,
  },
  'the notice after an approval or a sweep has ended': {
    edit: [`${CLEANUP}/plan/decide.ts`, '!deletion?.byRule', '!deletion'],
    caughtAs: 'unannounced:',
    given: { ...CALM, focus: 'orphans', sweepRate: 0.3 },
    seed: 170,
  },
  'the backup of rules that become needless later': {
    edit: [`${CLEANUP}/apply/delete-stack.ts`, /await deletion.saveRules.*/g, ''],
    caughtAs: 'no backup:',
    given: { ...CALM, focus: 'node ports', restless: 0.15 },
    seed: 43,
  },
  "the check that a record is the vanished owner's": {
    edit: [`${CLEANUP}/ownership/dns-graph.ts`, 'isOwnerOf(stack, resource) && ', ''],
    caughtAs: 'pointed at:',
    given: { ...CALM, focus: 'orphans' },
    seed: 14,
  },
  'following a chain of records': {
    edit: [`${CLEANUP}/ownership/dns-graph.ts`, '!followed.has(name)', 'false'],
    caughtAs: 'pointed at:',
    given: { ...CALM, focus: 'orphans' },
    seed: 65,
  },
  'the pin in a printed command': {
    edit: [`${CLEANUP}/report/candidates.ts`, 'pinnedIdOf(cluster)', 'cluster.config.id'],
    caughtAs: 'wrong cluster:',
    simulation: 'identity',
    seed: 13,
  },
  'the refusal of a pin that no record has': {
    edit: ['lib/operator/clusters/incarnation.ts', 'pin === undefined ? former', 'true ? former'],
    caughtAs: 'wrong cluster:',
    simulation: 'identity',
    seed: 72413,
  },
  "a former cluster's own id": {
    edit: ['lib/runtime/jobs.ts', 'id: pinnedIdOf(record)', ''],
    caughtAs: 'one id:',
    simulation: 'identity',
    seed: 1,
  },
  'the record of a cluster whose name is used again': {
    edit: [`${CLEANUP}/observe/cluster-record.ts`, 'record.incarnation.vpcId === successor.vpcId', 'true'],
    caughtAs: 'forgotten:',
    simulation: 'identity',
    seed: 1,
  },
  'the look for a successor in the same VPC': {
    edit: ['lib/config/incarnation.ts', '&& living.vpcId !== incarnation?.vpcId', ''],
    caughtAs: 'claimed:',
    simulation: 'identity',
    seed: 583,
  },
  "a fleet's look at which cluster has the name": {
    edit: ['lib/config/incarnation.ts', '!isSameIncarnation(incarnation, living)', 'false'],
    caughtAs: 'never enrolled:',
    simulation: 'identity',
    given: { byFleet: true },
    seed: 9,
  },
  'the reach of a pause over all that its id names': {
    edit: ['lib/store/pauses.ts', 'cluster === splitPinnedId(config.id).id', 'false'],
    caughtAs: 'paused:',
    simulation: 'identity',
    seed: 1,
  },
  'the overlap of pauses': {
    edit: ['lib/store/pauses.ts', /\{pause.key\}/, '{pause.cluster}'],
    caughtAs: 'paused:',
    simulation: 'identity',
    seed: 2,
  },
  'the wait before a repair': {
    edit: [`${STATUS}/addresses/drift.ts`, '>= wait.repairAfter', '>= 0'],
    caughtAs: 'no wait:',
    seed: 3,
  },
  'the wait after an outage': {
    edit: [`${STATUS}/outage.ts`, 'outage !== undefined && now < recoveredBy(outage, now)', 'false'],
    caughtAs: 'healthy:',
    given: { onlyTrouble: 'outage' },
    seed: 1,
  },
  'the need for a sibling': {
    edit: [`${STATUS}/healing/remedy.ts`, 'serving.some((uid) => uid !== leader.uid)', 'true'],
    caughtAs: 'last serving pod:',
    seed: 26,
  },
  "the look at a sibling's node": {
    edit: [`${STATUS}/healing/observe.ts`, '(await isNodeReady(node))', 'true'],
    caughtAs: 'last serving pod:',
    seed: 122,
  },
  "the look at a Deployment's strategy": {
    edit: [`${STATUS}/healing/remedy.ts`, '!workload.startsNewPodFirst', 'false'],
    caughtAs: 'last serving pod:',
    seed: 3,
  },
  'the need for dataPlane': {
    edit: [`${STATUS}/healing/limits.ts`, '!config.heal.dataPlane', 'false'],
    caughtAs: 'carries traffic:',
    seed: 75,
  },
  'the cooldown': {
    edit: [`${STATUS}/healing/limits.ts`, '< config.heal.cooldown', '< 0'],
    caughtAs: 'no cooldown:',
    seed: 8,
  },
  'the limit of two remedies': {
    edit: [`${STATUS}/healing/limits.ts`, 'MOST_ATTEMPTS = 2', 'MOST_ATTEMPTS = 3'],
    caughtAs: 'a third remedy:',
    seed: 8,
  },
  'counting a remedy before it is applied': {
    edit: [`${STATUS}/healing/healer.ts`, 'this.setRecord(key, begun);', ''],
    caughtAs: 'no cooldown:',
    seed: 253,
  },
  'the need for a failed probe': {
    edit: [
      `${STATUS}/health/diagnose.ts`,
      'failingSince(probes, stallAfter, now)',
      '$& ?? activity.unanswered[0]?.since',
    ],
    caughtAs: 'healthy:',
    seed: 41,
  },
  'the probe of a controller that has lost its Lease': {
    edit: [`${STATUS}/health/diagnose.ts`, 'withoutLease(facts, evidence, now)', "'no-leader'"],
    caughtAs: 'healthy:',
    seed: 5,
  },
  'the wait after a probe that could not be sent': {
    edit: [`${STATUS}/healing/limits.ts`, 'canBeProbed(probing) && history.probes?.whyNotSent', 'false'],
    caughtAs: 'healthy:',
    given: { className: 'alb', troubled: 'createProbe', faultRate: 0, onlyTrouble: 'leaseless' },
    seed: 15,
  },
  'the removal of probes': {
    edit: [`${STATUS}/probes/prober.ts`, "isComplete || every === 'off'", "every !== 'off'"],
    caughtAs: 'probes left:',
    seed: 1,
  },
  'the stop at disruption budgets that cannot be read': {
    edit: [`${STATUS}/healing/observe.ts`, 'kube.disruptionBudgets(workload.namespace)', '$&.catch(() => [])'],
    caughtAs: 'more with less:',
    given: { denialRate: 1 },
    seed: 52,
  },
  'the findings that stay open while a list of owners is unread': {
    edit: [`${CLEANUP}/report/run-result.ts`, 'latest.objects.unread.length > 0', 'false'],
    caughtAs: 'closed by a denial:',
    given: { ...CALM, denialRate: 1 },
    seed: 1,
  },
  'the findings that stay open while a Lease is unread': {
    edit: [`${STATUS}/health/diagnose.ts`, 'unread && history.leader !== undefined', 'false'],
    caughtAs: 'closed by a denial:',
    given: { denialRate: 1 },
    seed: 3,
  },
  'the versions that must not be restarted': {
    edit: ['lib/controllers/profiles/versions.ts', 'deletesProxies.some(', '[].some('],
    simulation: 'healing',
    caughtAs: 'unsafe version:',
    given: { className: 'fabric', version: 'unsafe' },
    seed: 1,
  },
  'the probe that unanswered routes call for': {
    edit: [`${STATUS}/health/work/route.ts`, 'owed.some(isOwn)', 'false'],
    caughtAs: 'no convergence:',
    given: { className: 'envoy', version: 'safe' },
    seed: 1,
  },
  'the proof of a cure': {
    edit: [`${STATUS}/healing/limits.ts`, 'return isProven ||', 'return true ||'],
    caughtAs: 'false cure:',
    seed: 85,
  },
  'no cure by quiet while a read has failed': {
    edit: [`${STATUS}/healing/limits.ts`, ' && !hasUnreadInput;', ';'],
    caughtAs: 'false cure:',
    seed: 1071,
  },
  'the key of each occurrence': {
    edit: [INCIDENTS, 'now.toString(36)', "''"],
    simulation: 'paging',
    caughtAs: 'key used again:',
    seed: 1,
  },
  'the repeat of a trigger': {
    edit: [INCIDENTS, 'nextSendOf(incident) <= now', 'nextSendOf(incident) <= (incident.closedAt ? now : 0)'],
    simulation: 'paging',
    caughtAs: 'not paged:',
    seed: 1,
  },
  'the repeat of a resolve': {
    edit: [INCIDENTS, 'REPEAT_RESOLVE_FOR = DAY', 'REPEAT_RESOLVE_FOR = 0'],
    simulation: 'paging',
    caughtAs: 'left open:',
    given: { outage: 0 },
    seed: 1,
  },
  'the resolves that outlast an outage of the pager': {
    edit: [INCIDENTS, 'REPEAT_RESOLVE_FOR = DAY', 'REPEAT_RESOLVE_FOR = TRIGGERS_END_AFTER'],
    simulation: 'paging',
    caughtAs: 'left open:',
    given: { outage: 60 },
    seed: 1,
  },
  'the payload that never changes': {
    edit: [INCIDENTS, '{ ...kept, members: page.members }', '{ ...kept, ...page }'],
    simulation: 'paging',
    caughtAs: 'left open:',
    seed: 1,
  },
  'the limit on events in a tick': {
    edit: [INCIDENTS, '.slice(0, MAX_EVENTS_PER_TICK)', ''],
    simulation: 'paging',
    caughtAs: 'too fast:',
    seed: 1,
  },
  'the save before a trigger': {
    edit: ['lib/runtime/dispatcher.ts', 'await leased.save();', ''],
    simulation: 'paging',
    caughtAs: 'left open:',
    given: { failureRate: 0.3 },
    seed: 1,
  },
};
