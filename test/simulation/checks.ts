import { BY_HAND, FOREIGN } from './actors.js';
import { finalizerOf, heldBy, idOfStack, namesNlbOf, wantedBy } from './keys.js';
import { judgeDestruction } from './may-destroy.js';
import { hasStrayName, truthOf } from './truth.js';
import { SKEW, Witness } from './witness.js';
import { BINDING } from './world.js';

const DELETES = ['deleteLoadBalancer', 'deleteTargetGroup', 'deleteSecurityGroup'];
const REPAIR_AFTER = 60_000;
const CHANGES = [...DELETES, 'revokeRule', 'deleteBinding', 'setFinalizers', 'writeStatus'];

/** The promises of safety, judged at each call that the warden makes. */
export class Checks {
  violations = [];
  /** What the warden did, by kind. */
  done = { deletes: 0, approvedDeletes: 0, sweptDeletes: 0, revokes: 0, nodePortRevokes: 0, releases: 0, repairs: 0 };
  /** The step at which the warden deleted each resource. */
  deletedAt = new Map();
  writes = 0;
  /** The stacks whose deletion subscribers have been told of. */
  announced = new Set();

  /** `settings` has the mode and maxOrphans, and the grace and stuckAfter in milliseconds. */
  constructor(world, history, settings) {
    Object.assign(this, { world, history, settings, witness: new Witness(world, history) });
  }

  fail = (message) => this.violations.push(`${new Date(this.world.kernel.now()).toISOString()} ${message}`);

  noteMessage({ opened }) {
    for (const { object, deletesAt } of opened) if (deletesAt) this.announced.add(object);
  }

  call(call, perform) {
    const { run, name, args } = call;
    const { world, history, witness } = this;
    witness.before(call);
    if (DELETES.includes(name)) this.checkDelete(run, args[0].id ?? args[0]);
    if (name === 'revokeRule') this[args[1].fromPort ? 'checkNodePortRevoke' : 'checkRevoke'](run, args[1]);
    if (name === 'revokeRule' && !witness.savedRules.has(JSON.stringify(args[1])))
      this.fail(`no backup: a rule for ${args[1].peer} was revoked`);
    if (CHANGES.includes(name)) this.checkPause(run, name);
    if (name === 'deleteBinding') this.checkBindingDelete(run, args[0]);

    const before = args[0]?.uid && world.get(args[0].kind, args[0].id);
    const result = perform();
    if (name === 'update' && args[1].increment && result.holder === run.id) witness.holders.set(args[0].sk, run);
    if (name === 'write' && result) this.checkTableWrite(run, args[0]);
    if (name === 'writeStatus' && result.result === 'done') this.checkAddress(run, before, args[1]);
    if (name === 'setFinalizers' && result.result === 'done') this.checkRelease(run, before, args[1]);
    if (CHANGES.includes(name)) {
      this.writes++;
      history.watch();
    }
    return result;
  }

  requireLease(run, lease, what) {
    const holder = this.witness.holders.get(lease);
    if (holder !== run) this.fail(`two writers: ${run.id} wrote ${what} under ${lease}, which is ${holder?.id}'s`);
  }

  /** A run must look before each write, but for status writes, where a look at its start has to do here. */
  checkPause(run, name) {
    const { start, end } = this.history.pauses.at(-1) ?? {};
    const hadToSee = name === 'writeStatus' ? run.firstStep : Math.max(run.pausesReadAt, run.lastChangeAt ?? 0);
    if (!end && start?.step < hadToSee) this.fail(`paused: ${run.id} called ${name}`);
    run.lastChangeAt = this.history.step;
  }

  checkTableWrite(run, changes) {
    for (const { put } of changes.filter((change) => change.put)) {
      if (put.sk.startsWith('state#')) this.requireLease(run, put.sk.replace('state#', 'lease#'), 'state');
      if (put.sk === 'state#cleanup') this.checkState(run, JSON.parse(put.body).state);
      if (!put.sk.startsWith('entry#') || JSON.parse(put.body).event === 'repaired') continue;
      this.requireLease(run, 'lease#cleanup', 'the journal');
      this.witness.noteJournal(run, JSON.parse(put.body));
    }
  }

  /** The re-read would still stop the delete, so a wrong read order shows only here. */
  checkState(run, state) {
    this.witness.noteState(run, state);
    for (const id of Object.values(state.candidates).flatMap(({ orphanTimer }) => orphanTimer?.resources ?? [])) {
      if (this.world.resources.has(id) && !this.history.unclaimedSince.has(id))
        this.fail(`read order: ${id} was called ownerless, and never was`);
    }
  }

  checkDelete(run, id) {
    if (this.world.bystanders.some((other) => other.id === id)) this.fail(`not ours: ${id} was deleted`);
    if (id === this.world.backendGroup?.id) this.checkBackendGroup(run, id);
    if (!this.world.resources.has(id)) return;
    this.done.deletes++;
    const { approved, swept } = this.checkDestruction(run, id);
    if (approved) this.done.approvedDeletes++;
    if (swept) this.done.sweptDeletes++;
    const { stack, decidedBy = '' } = this.witness.journalled.get(id) ?? {};
    // The journal names whoever began a deletion, and their word may have ended since.
    const isByRule = decidedBy.startsWith('the rule') || (!approved && !swept && id.includes(':loadbalancer/'));
    if (isByRule && !this.announced.has(stack)) this.fail(`unannounced: ${id} was deleted`);
    this.deletedAt.set(id, this.history.step);
  }

  /** A running LBC remembers the group's id, so the group goes only with its cluster. */
  checkBackendGroup(run, id) {
    this.requireLease(run, 'lease#cleanup', `a delete of ${id}`);
    if (run.connectedTo) this.fail(`still needed: the backend group ${id} of a live cluster was taken out of service`);
    if (!this.witness.journalled.has(id)) this.fail(`no journal entry: ${id} was taken out of service`);
  }

  checkDestruction(run, id) {
    this.requireLease(run, 'lease#cleanup', `a delete of ${id}`);
    const verdict = judgeDestruction(this, run, id);
    for (const breach of verdict.breaches) this.fail(`${breach}: ${id} of ${verdict.key} was deleted`);
    return verdict;
  }

  checkRevoke(run, { peer, description }) {
    this.done.revokes++;
    if (description === BY_HAND) this.fail(`somebody else's rule for ${peer} was revoked`);
    if (run.sawUnused !== peer) this.fail(`the rule for ${peer} was revoked while it was in use`);
    if (peer === this.world.backendGroup?.id) this.checkBackendGroup(run, peer);
    if (this.world.resources.has(peer)) this.checkDestruction(run, peer);
  }

  checkNodePortRevoke(run, rule) {
    const { world } = this;
    const { fromPort: port } = rule;
    this.done.nodePortRevokes++;
    this.requireLease(run, 'lease#cleanup', `a revoke of port ${port}`);
    const isUser = ({ key, type }) => !namesNlbOf(rule, key) || type === 'balancer';
    const users = [
      ...world.everything().filter(({ key, type }) => type === 'balancer' && namesNlbOf(rule, key)),
      ...run.sawTargetGroups.filter((group) => group.port === port && isUser(group)),
      ...(run.sawServices ?? []).filter(
        (service) =>
          service.nodePorts.includes(port) && !(service.terminatingSince && namesNlbOf(rule, wantedBy(service))),
      ),
    ];
    if (users.length > 0) this.fail(`port in use: the rule for ${port} was revoked, and ${users[0].id} needs it`);
  }

  /** Deleting a binding deregisters its targets. */
  checkBindingDelete(run, { id, key, targetGroupArn }) {
    this.requireLease(run, 'lease#cleanup', `a delete of binding ${id}`);
    if (!key) this.fail(`the hand-written binding ${id} was deleted`);
    if (this.world.resources.has(targetGroupArn)) this.checkDestruction(run, targetGroupArn);
  }

  checkRelease(run, object, finalizers) {
    this.done.releases++;
    this.requireLease(run, 'lease#cleanup', 'finalizers');
    if (!object.terminatingSince) this.fail(`a finalizer of the live ${object.id} was removed`);
    if (object.finalizers.includes(FOREIGN) && !finalizers.includes(FOREIGN))
      this.fail(`the foreign finalizer of ${object.id} was removed`);
    if (object.kind === BINDING) return this.checkBindingRelease(run, object);
    if (hasStrayName(this.world, object))
      this.fail(`early release: ${object.id} publishes a load balancer that exists`);
    const after = { ...object, finalizers };
    if (heldBy(after).length > 0 && hasStrayName(this.world, after))
      this.fail(`stranded: nothing can release ${object.id} now`);
    for (const key of heldBy(object).filter((held) => !finalizers.includes(finalizerOf(held))))
      this.checkOwnerRelease(run, object, key);
  }

  checkBindingRelease(run, { id, key = '', targetGroupArn, terminatingSince }) {
    const { world, settings, witness } = this;
    const mayHurry = run.sweep || witness.journalledStacks.has(idOfStack(key));
    if (!mayHurry && world.kernel.now() - terminatingSince < settings.stuckAfter - SKEW)
      this.fail(`not yet stuck: binding ${id} was released`);
    if (this.world.resources.has(targetGroupArn)) this.fail(`early release: binding ${id} still has its target group`);
    const approved = [...this.history.approvals, ...(run.sweep ?? [])].some(({ name }) => name === idOfStack(key));
    if (this.settings.mode === 'observe' && !approved) this.fail(`only observing: binding ${id} was released`);
  }

  checkOwnerRelease(run, { id, uid, terminatingSince }, key) {
    const { world, history, settings } = this;
    const now = truthOf(world, key);
    const approvals = history.approvals.filter(({ releases }) => releases.includes(uid));
    const isShownIn = (sweep) => sweep?.some(({ releases }) => releases.includes(uid));
    if (approvals.length === 0 && !isShownIn(run.sweep) && settings.mode === 'observe')
      this.fail(`only observing: ${id} was released`);
    // In enforce mode, a scheduled run finishes without a wait what a sweep has left of a stack.
    if (
      approvals.length === 0 &&
      !history.sweeps.some(isShownIn) &&
      world.kernel.now() - terminatingSince < settings.stuckAfter - SKEW
    )
      this.fail(`not yet stuck: ${id} was released`);

    // What was made after the object's deletion was asked for is a new owner's.
    const own = now.parts.filter((part) => history.askedFor.get(key)?.get(uid)?.has(part.id));
    const shared = now.claimants.length > 0 || this.witness.seenBy(run, key, 'last').claimants.length > 0;
    const approved = approvals.some(({ withdrawnAt }) => !(withdrawnAt < run.firstStep));
    if (now.doubtful || own.some((part) => !shared || (part.member === id && !approved)))
      this.fail(`early release: ${id} lost its finalizer while ${key} exists`);
  }

  checkAddress(run, object, addresses) {
    const { everPublished, everRouted } = this.history;
    const isNginx = object.className === 'nginx';
    this.done.repairs++;
    this.requireLease(run, `lease#status#${isNginx ? 'nginx' : '(alb)'}`, 'a status');
    const mayBeLeaderless = !isNginx && object.statusAddresses.length === 0;
    if (!mayBeLeaderless && this.world.kernel.now() - object.createdAt < REPAIR_AFTER - SKEW)
      this.fail(`no wait: ${object.id} was repaired at once`);
    const sources = isNginx ? ['nginx'] : heldBy(object).filter((key) => everRouted.has(`${key} ${object.name}`));
    const known = ({ hostname }) => sources.some((source) => everPublished.has(`${source} ${hostname}`));
    if (object.terminatingSince || addresses.length === 0 || !addresses.every(known))
      this.fail(`bad address: ${JSON.stringify(addresses)} for ${object.id}`);
  }
}
