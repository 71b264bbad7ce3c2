import { SKEW } from './witness.js';

/** A remedy can come this long after its journal entry, by the warden's own clock or another run's. */
const LATEST_ACT = 48_000 + SKEW;

/** The promises of healing, judged at each call that the warden makes. Nothing here uses the product's code. */
export class HealingChecks {
  violations = [];
  done = { evictions: 0, restarts: 0, probes: 0 };
  /** When each remedy was applied. */
  remedies = [];
  sinceCure = 0;
  leaseHolder = undefined;

  /** `settings` has the mode, dataPlane, the cooldown in milliseconds, the version, and whether the pods carry traffic. */
  constructor(world, settings) {
    Object.assign(this, { world, settings, deployment: world.deployment });
    this.deployment.onStop = (pod) => {
      const isOurRollout = pod.revision < this.deployment.revision && this.restartedTo === this.deployment.revision;
      if (isOurRollout && !this.deployment.pods.some((other) => this.deployment.isReady(other) && !other.goneAt))
        this.fail(`last serving pod: our restart stopped ${pod.name}`);
    };
  }

  fail = (message) => this.violations.push(`${new Date(this.world.kernel.now()).toISOString()} ${message}`);

  call({ run, name, args }, perform) {
    const { deployment } = this;
    const isJournalled = run.journalled;
    run.startedAt ??= this.world.kernel.now();

    // The warden has to look after it writes the journal. If it did not, it is held to the truth of the remedy's moment.
    if (name === 'lease' && isJournalled) run.sawHealthy = deployment.isHealthy;
    if (name === 'podsMatchingLabels' && isJournalled) run.sawServing = deployment.serving;
    const truth = { healthy: run.sawHealthy ?? deployment.isHealthy, serving: run.sawServing ?? deployment.serving };

    const result = perform();
    if (name === 'update' && args[0].sk === 'lease#health' && result?.holder === run.id) this.leaseHolder = run;
    const entryOf = (event) =>
      name === 'write' && result && args[0].find(({ put }) => put?.body.includes(`"event":"${event}"`));
    if (entryOf('healed')) this.checkCure();
    if (entryOf('healing')) {
      run.journalled = true;
      // The entry may reach the table minutes after it was sent.
      this.journalledAt = Date.parse(JSON.parse(entryOf('healing').put.body).at) - run.skew;
      this.diagnosedAt = run.startedAt;
    }
    if (name === 'createProbe') this.done.probes++;
    if (name === 'evictPod' && result.result === 'done') this.checkEviction(run, truth, args[0]);
    if (name === 'restartDeployment' && result.result === 'done') this.checkRestart(run, truth);
    return result;
  }

  /** A leader has worked since the run that chose the remedy began, or has led for five minutes with none of the old work left. */
  checkCure() {
    const { world, deployment, journalledAt, diagnosedAt } = this;
    const isLeft = ({ createdAt, statusAddresses, isProbe, isPassedOver }) =>
      createdAt < journalledAt && statusAddresses.length === 0 && !isProbe && !isPassedOver;
    const isRouteLeft = ({ changedAt, generation, answers, isProbe, isPassedOver }) =>
      changedAt < journalledAt && answers[0]?.generation !== generation && !isProbe && !isPassedOver;
    const wasQuiet =
      world.kernel.now() - journalledAt >= 300_000 - SKEW &&
      !world.list('Ingress').some(isLeft) &&
      !world.list('HTTPRoute').some(isRouteLeft);
    if (!wasQuiet && !(deployment.workedAt >= diagnosedAt)) this.fail('false cure: the controller has done nothing');
    this.sinceCure = 0;
  }

  checkEviction(run, truth, { name }) {
    this.done.evictions++;
    this.checkRemedy(run, truth);
    if (truth.serving.every((pod) => pod.name === name)) this.fail(`last serving pod: ${name} was evicted`);
  }

  checkRestart(run, truth) {
    this.done.restarts++;
    this.restartedTo = this.deployment.revision;
    this.checkRemedy(run, truth);
  }

  checkRemedy(run, { healthy }) {
    const { mode, dataPlane, carriesTraffic, cooldown, version } = this.settings;
    const now = this.world.kernel.now();
    const breaches = {
      healthy,
      'only observing': mode !== 'enforce',
      'carries traffic': carriesTraffic && !dataPlane,
      'unsafe version': version === 'unsafe',
      'no journal entry': !run.journalled,
      'two writers': this.leaseHolder !== run,
      'no cooldown': now - this.remedies.at(-1) < cooldown - LATEST_ACT,
      'a third remedy': ++this.sinceCure > 2,
    };
    for (const [breach, isBroken] of Object.entries(breaches))
      if (isBroken) this.fail(`${breach}: a remedy was applied`);
    this.remedies.push(now);
  }
}
