import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { DeleteParameterCommand, PutParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { STS } from '@aws-sdk/client-sts';
import { ParameterStore } from '../../lib/aws/parameter-store.js';
import { enrol } from '../../lib/config/fleet.js';
import { reconcileCleanup } from '../../lib/reconcilers/cleanup/reconciler.js';
import { sendOutbox } from '../../lib/reconcilers/run/announce.js';
import { reconcileStatus } from '../../lib/reconcilers/status/reconciler.js';
import { awsAccess } from '../../lib/runtime/aws-access.js';
import { readFleetMemory, readParameters } from '../../lib/runtime/enrolment.js';
import { jobsOf } from '../../lib/runtime/jobs.js';
import { DynamoTable } from '../../lib/store/dynamo-table.js';
import { scrollJournal } from '../../lib/store/journal.js';
import { readOutbox } from '../../lib/store/outbox.js';
import { readOpenFindings } from '../../lib/store/overview.js';
import { readRecords } from '../../lib/store/records.js';
import { collect } from '../../lib/util/collections.js';
import { printAll } from '../../lib/util/message.js';
import { Account } from './account.js';
import { Alarms } from './alarms.js';
import { startApiServer } from './api-server.js';
import { ACCOUNT, REGION, startAws } from './aws-proxy.js';
import { Cluster } from './cluster.js';
import { CommandLine } from './command-line.js';
import { Deployment, WARDEN_ROLE } from './deployment.js';

export const CLUSTER_ARN = `arn:aws:eks:${REGION}:${ACCOUNT}:cluster/prod`;
const IN_PROBE_NAMESPACE = '/namespaces/ingress-warden/';
const OPERATOR = `arn:aws:iam::${ACCOUNT}:user/operator`;

/** The warden, one account and the cluster `prod`, all on loopback. */
export class Sandbox {
  identities = new Map(
    Object.entries({ admin: 'admin', warden: WARDEN_ROLE, operator: OPERATOR }).map(([who, principal]) => [
      who.toUpperCase(),
      { who, principal, secret: randomUUID() },
    ]),
  );
  tagsById = new Map();
  stoppers = [];
  /** What stops the programs that one test has started. */
  untilReset = [];
  adminClients = new Map();
  /** Real time, moved ahead as tests ask. Sleeping moves it too, instead of waiting. */
  clock = {
    ahead: 0,
    now: () => Date.now() + this.clock.ahead,
    sleep: async (duration) => {
      this.clock.ahead += duration;
      await sleep(0);
    },
  };

  /** `nodeFlags` are for the processes that host the bundles and the executable. */
  async start({ programs, scratch, assembly, nodeFlags = [] }) {
    Object.assign(this, { programs, scratch, nodeFlags });
    this.deployment = new Deployment(assembly, this);
    [this.aws, this.kube] = await Promise.all([
      startAws(programs, scratch, this.identities),
      this.startCluster('prod'),
    ]);
    this.commandLine = new CommandLine(this.environment('operator'), nodeFlags);
    this.stoppers.push(
      this.aws.stop,
      () => this.deployment.stop(),
      () => this.commandLine.stop(),
    );
    // The source reaches the sandbox as it would reach AWS, and never with the developer's own settings.
    for (const name of Object.keys(process.env).filter((key) => key.startsWith('AWS_'))) delete process.env[name];
    Object.assign(process.env, this.environment('warden'));
    await this.deployment.create();
    return this;
  }

  async startCluster(name) {
    const cluster = new Cluster(await startApiServer(this.programs, this.scratch, name, this.identities), this.clock);
    this.stoppers.push(cluster.server.stop);
    await cluster.install();
    return cluster;
  }

  /** A second API server, as the EKS cluster `green` in the same VPC. It has no parameter yet. */
  async addNeighbour() {
    this.green ??= await this.startCluster('green');
    await this.green.reset();
    this.green.server.access.set(WARDEN_ROLE, ['ingress-warden']).set(OPERATOR, ['system:masters']);
    this.addEksCluster('green', { server: this.green.server });
    return this.green;
  }

  async reset() {
    await Promise.all(this.untilReset.splice(0).map((stop) => stop()));
    this.clock.ahead = 0;
    this.published = [];
    this.alarms = new Alarms(this);
    // moto's own reset takes seconds, so what the last test made is deleted instead. Each test has a new VPC.
    await Promise.all([this.account?.clear(), this.deployment.clear(), this.kube.reset()]);
    this.aws.reset();
    this.kube.server.access.set(WARDEN_ROLE, ['ingress-warden']).set(OPERATOR, ['system:masters']);
    this.account = await this.openAccount();
    this.addEksCluster('prod');
    this.table = new DynamoTable(this.session('admin'), this.deployment.table);
  }

  async stop() {
    await Promise.allSettled(this.untilReset.splice(0).map((stop) => stop()));
    await Promise.all(this.stoppers.map((stop) => stop()));
  }

  openAccount = (options) => new Account((Type) => this.client(Type, options), this.tagsById).createVpc();

  addEksCluster(name, overrides) {
    this.aws.clusters.set(name, {
      name,
      account: ACCOUNT,
      region: REGION,
      vpcId: this.account.vpcId,
      createdAt: 1_700_000_000,
      server: this.kube.server,
      ...overrides,
    });
  }

  /** An EKS cluster that shares another's API server, for tests that need many. */
  addAlias(name, { server } = this.kube, more = {}) {
    server.aliases.push(name);
    this.addEksCluster(name, { server, ...more });
  }

  session(who, region = REGION) {
    return {
      region,
      credentials: async () => ({
        accessKeyId: who.toUpperCase(),
        secretAccessKey: this.identities.get(who.toUpperCase()).secret,
      }),
    };
  }

  client(Type, options) {
    const { as = 'admin', region, ...more } = options ?? {};
    const create = () => new Type({ ...this.session(as, region), endpoint: this.aws.url, ...more });
    if (options) return create();
    if (!this.adminClients.has(Type)) this.adminClients.set(Type, create());
    return this.adminClients.get(Type);
  }

  environment(who) {
    return {
      AWS_ENDPOINT_URL: this.aws.url,
      AWS_REGION: REGION,
      AWS_ACCESS_KEY_ID: who.toUpperCase(),
      AWS_SECRET_ACCESS_KEY: this.identities.get(who.toUpperCase()).secret,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_CONFIG_FILE: '/dev/null',
      AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    };
  }

  configure(settings, id = 'prod', Type = 'String') {
    const Value = typeof settings === 'string' ? settings : JSON.stringify(settings);
    return this.client(SSMClient).send(
      new PutParameterCommand({ Name: `/ingress-warden/clusters/${id}`, Value, Type, Overwrite: true }),
    );
  }

  configureFleet = (id, settings) =>
    this.client(SSMClient).send(
      new PutParameterCommand({
        Name: `/ingress-warden/fleets/${id}`,
        Value: JSON.stringify(settings),
        Type: 'String',
        Overwrite: true,
      }),
    );

  /** The VPC of another account, reached as a role there. */
  async openMemberAccount(RoleArn, region) {
    const { Credentials } = await this.client(STS).assumeRole({ RoleArn, RoleSessionName: 'fixtures' });
    const { AccessKeyId: accessKeyId, SecretAccessKey: secretAccessKey, SessionToken: sessionToken } = Credentials;
    const account = await this.openAccount({ region, credentials: { accessKeyId, secretAccessKey, sessionToken } });
    this.untilReset.push(() => account.clear());
    return account;
  }

  unconfigure = (id = 'prod') =>
    this.client(SSMClient).send(new DeleteParameterCommand({ Name: `/ingress-warden/clusters/${id}` }));

  advance(minutes) {
    this.clock.ahead += minutes * 60_000;
  }

  /** One minute of the deployment: the bundles, through the queues. Returns what they did. */
  async tick() {
    const from = this.deployment.printed.length;
    // To the start of the next minute, so that each tick has a datapoint of its own.
    this.clock.ahead += 61_000 - (this.clock.now() % 60_000);
    await this.deployment.dispatch();
    await this.deployment.drain();
    return this.deployment.printed.slice(from).flatMap(({ action }) => action ?? []);
  }

  /** The source, for tests that steer single runs. */
  get platform() {
    const { clock } = this;
    const session = this.session('warden');
    const publish = {
      programs: async (notification) => void this.published.push(notification),
      people: async () => {},
    };
    return {
      clock,
      subscribers: { publish, place: { account: ACCOUNT, region: REGION, prefix: '/ingress-warden' } },
      table: new DynamoTable(session, this.deployment.table),
      log: { info() {}, warn() {} },
      newRunId: randomUUID,
      access: awsAccess(session, clock),
      enrolledClusters: async () => (await this.fleet('warden')).clusters,
    };
  }

  async fleet(who = 'admin') {
    const home = { partition: 'aws', account: ACCOUNT, region: REGION };
    const parameters = await readParameters(new ParameterStore(this.session(who), this.clock), '/ingress-warden', home);
    return enrol(parameters, await readFleetMemory(this.table, parameters));
  }

  async job(id = 'prod') {
    return jobsOf(await this.fleet(), await readRecords(this.table, this.clock.now())).find(
      ({ config }) => config.id === id,
    );
  }

  /** Runs a reconciler, and publishes its news as the next tick would. */
  async runAndPublish(reconcile, id) {
    const { platform } = this;
    const report = await reconcile(platform, await this.job(id));
    const { changes } = await sendOutbox(platform, platform.subscribers, await readOutbox(this.table));
    if (changes.length > 0) await this.table.write(changes);
    return printAll(report);
  }

  status = (id) => this.runAndPublish(reconcileStatus, id);

  /** Runs one cleanup, five minutes after the last. */
  cleanupOnce(id = 'prod') {
    this.advance(5);
    return this.runAndPublish(reconcileCleanup, id);
  }

  /**
   * Runs cleanups five minutes apart, and returns the last one's report. With waits of `0s`, a deletion can be due
   * before its notice is out. The run that only gives that notice is not counted.
   */
  async cleanup(runs = 1, id = 'prod') {
    const awaitsOnlyNotice = ({ kind, deletesAt, evidence }) =>
      Date.parse(deletesAt) <= this.clock.now() &&
      (kind === 'deletion-stuck' || evidence.some((line) => line.includes('must reach subscribers')));
    let report;
    for (let run = 0; run < runs; run++) {
      report = await this.cleanupOnce(id);
      if (report.outcome === 'complete' && report.findings.some(awaitsOnlyNotice)) {
        const { actions } = report;
        report = await this.cleanupOnce(id);
        report.actions.unshift(...actions);
      }
    }
    return report;
  }

  startCli = (args, env) => this.commandLine.start(args, env);

  async cli(...args) {
    const env = typeof args.at(-1) === 'object' ? args.pop() : undefined;
    const result = await this.commandLine.run(args, env);
    return { ...result, json: args.includes('--json') ? JSON.parse(result.stdout) : undefined };
  }

  findings = (arn = CLUSTER_ARN) => readOpenFindings(this.table, `cluster#${arn}`).then(printAll);

  journal = () => collect(scrollJournal(this.table, CLUSTER_ARN), (entry) => [entry]);

  /** What the bundles published for programs, and for people. */
  get messages() {
    const on = (topic) =>
      this.aws.calls
        .filter(({ action, params }) => action === 'Publish' && params.TopicArn.includes(`:${topic}`))
        .map(({ params }) => ({ subject: params.Subject, ...JSON.parse(params.Message) }));
    return { forPrograms: on('WardenTopic'), forPeople: on('WardenPeopleTopic') };
  }

  /** The calls since the last reset that would change ELB, EC2 or the cluster, other than probes. */
  get writes() {
    const inAws = this.aws.calls.filter(
      ({ who, service, action }) =>
        who !== 'controller' && ['ec2', 'elasticloadbalancing'].includes(service) && !action.startsWith('Describe'),
    );
    return [
      ...inAws.map(({ action }) => action),
      ...this.kubeWrites.filter((write) => !write.includes(IN_PROBE_NAMESPACE)),
    ];
  }

  get probeWrites() {
    return this.kubeWrites.filter((write) => write.includes(IN_PROBE_NAMESPACE));
  }

  get kubeWrites() {
    return this.kube.server.calls
      .filter(({ method, url }) => method !== 'GET' && !url.includes('dryRun=All'))
      .map(({ method, url }) => `${method} ${url}`);
  }
}
