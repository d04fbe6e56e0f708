import { setTimeout as sleep } from 'node:timers/promises';
import { Client, project } from '../support/client.js';
import { OWNER, World, ZONES } from '../support/installation.js';
import type { OwnServers } from '../support/own-servers.js';
import type { AppName } from '../support/platform.js';
import { freePort, gate, until } from '../support/processes.js';
import { startTcpProxy } from '../support/tcp-proxy.js';
import { judge, PLAN_WRITES } from './verdict.js';

const CALLERS = 12;
const STRUCK_PLANS = 4;
const RULE = { effect: 'allow', assistant: 'planner', path: '/routine', query: { n: ['*'], i: ['*'] } };
const APPS: AppName[] = ['controller', 'team', 'oauth-broker'];

/** Runs `count` mixed reads, writes and plans on two of each app, through one fault after another. */
export async function runFaults(servers: OwnServers, count: number) {
  const [internals, brokers] = [[await freePort()], [await freePort()]];
  const world = new World();
  try {
    await world.start({
      TOKENWARD_DOOR_PORT: String(internals[0]),
      TOKENWARD_BROKER_PORT: String(brokers[0]),
      TOKENWARD_DOOR_URL: `http://127.0.0.1:${(await startTcpProxy(internals)).port}`,
      TOKENWARD_BROKER_URL: `http://127.0.0.1:${(await startTcpProxy(brokers)).port}`,
      TOKENWARD_ATTEMPT_SECONDS: '5',
    });
    const { platform, standIn } = world;
    // Tokens are refreshed all through the run, and each refresh token works once.
    standIn.cloudflare.accessTokenSeconds = 10;
    await world.installWriter();
    await world.install(await project('planner'));
    await world.connect('planner');
    await world.owner.ok('POST', 'W/rules', { ...RULE, password: OWNER.password });

    const [port, internal, broker] = [await freePort(), await freePort(), await freePort()];
    const second = {
      TOKENWARD_PORT: String(port),
      TOKENWARD_DOOR_PORT: String(internal),
      TOKENWARD_BROKER_PORT: String(broker),
    };
    await Promise.all(APPS.map((app) => platform.add(app, second)));
    internals.push(internal);
    brokers.push(broker);

    const kill = (app: AppName) => () => platform.apps[app][0]!.stop('SIGKILL').then(() => platform.add(app));
    const faults = {
      'kill a Team': kill('team'),
      async 'kill both Teams'() {
        await Promise.all(platform.apps.team.map((team) => team.stop('SIGKILL')));
        await Promise.all([platform.add('team'), platform.add('team')]);
      },
      'kill a Controller': kill('controller'),
      'kill a broker': kill('oauth-broker'),
      'restart Redis': servers.redis.restart,
      'restart PostgreSQL': servers.postgres.restart,
      'flush Redis': servers.flushRedis,
    };
    const traffic = new Traffic(world, [platform.url, `http://localhost:${port}`]);
    const share = Math.ceil(count / Object.keys(faults).length);
    for (const [name, strike] of Object.entries(faults)) {
      const last = Math.min(count, traffic.started + share);
      const midway = until(() => traffic.started >= last - share / 2);
      await Promise.all([traffic.runUpTo(last), midway.then(() => traffic.duringPlans(strike))]);
      console.error(`${traffic.started} operations sent; survived: ${name}`);
    }
    await traffic.finish();
    return await judge(world, traffic.accepted);
  } finally {
    await world.close();
  }
}

/** A rule approves the writes to `routine`, and a person any other. */
function planOf(path: string, n: string) {
  const write = {
    call: `POST https://api.example.com/${path}?n=${n}&i=$i`,
    body: '{"at":$now,"r":"$random"}',
  };
  const program = JSON.stringify([
    { call: `GET https://api.example.com/list?n=${n}` },
    { times: PLAN_WRITES, do: [write] },
  ]);
  return { assistant: 'planner', action: 'run', input: { program } };
}

class Traffic {
  started = 0;
  private struck = 0;
  private turn = 0;
  private answering: Promise<unknown> = Promise.resolve();
  /** Each operation's id, by the number that its provider calls carry. */
  readonly accepted = new Map<string, string>();

  constructor(
    private readonly world: World,
    private readonly controllers: string[],
  ) {}

  async runUpTo(last: number) {
    const caller = async () => {
      while (this.started < last) await this.send(this.started++);
    };
    await Promise.all(Array.from({ length: CALLERS }, caller));
  }

  /** Strikes while plans are half applied. */
  async duringPlans(strike: () => Promise<unknown>) {
    const [held, struck] = [new Set<string | null>(), gate()];
    const release = this.world.standIn.intercept({ path: '/routine' }, async ({ query }, next) => {
      if (query.get('n')!.startsWith('struck') && query.get('i') === '2') {
        held.add(query.get('n'));
        await struck.opened;
      }
      return next();
    });
    const names = Array.from({ length: STRUCK_PLANS }, () => `struck-${this.struck++}`);
    await Promise.all(names.map((n) => this.submit(n, planOf('routine', n), 'wait=0')));
    await until(() => held.size > 0);
    for (let looks = 0; looks < 20 && held.size < names.length; looks++) await sleep(25);
    const striking = strike();
    // The replies come once a killed process is dead, and before the attempts' time is up.
    await sleep(100);
    struck.open();
    release();
    await striking;
  }

  /** Waits for every operation to end, answering those whose first answer was lost. */
  async finish() {
    for (let round = 0; round < 240; round++) {
      const open = await this.world.sql(
        `SELECT id, status FROM operations WHERE status IN ('queued', 'running', 'waiting')`,
      );
      if (open.length === 0) return;
      for (const { id } of open.filter(({ status }) => status === 'waiting'))
        await this.approve(await this.world.owner.wait(id));
      await sleep(500);
    }
  }

  private send(n: number) {
    if (n % 20 === 11) return this.submit(String(n), planOf(n % 40 === 11 ? 'routine' : 'other', String(n)));
    const read = `GET ${ZONES}?n=${n}`;
    const [action, calls] =
      n % 40 === 7
        ? ['password', [`${this.world.dnsWrite}?n=${n}`]]
        : ['unasked', n % 3 === 0 ? [read, `POST https://api.example.com/write?n=${n}`, read] : [read]];
    return this.submit(String(n), { assistant: 'writer', action, input: { calls } });
  }

  /** As a careful caller does: the same Idempotency-Key, at either Controller, until one accepts. */
  private async submit(n: string, call: object, prefer = 'wait=2') {
    for (let tries = 0; tries < 200; tries++) {
      const agent = new Client(this.controllers[this.turn++ % 2]!, this.world.agent.token);
      const reply = await agent
        .send('POST', 'W/operations', call, { 'idempotency-key': n, prefer })
        .catch(() => undefined);
      if (reply && reply.status < 300) {
        this.accepted.set(n, reply.body.id);
        return void this.approve(reply.body);
      }
      await sleep(150);
    }
    throw new Error(`Operation ${n} was never accepted.`);
  }

  /** One at a time, as a person does. A password that is being checked when a Controller dies counts as a wrong try. */
  private approve({ id, request }: { id: string; request?: { fingerprint: string; kind: string } }) {
    if (!request) return undefined;
    const proof = request.kind === 'approval' ? { value: true } : { password: OWNER.password };
    const answer = { fingerprint: request.fingerprint, ...proof };
    const respond = () =>
      this.world.owner.send('POST', `W/operations/${id}/response`, answer).catch(() => undefined);
    return (this.answering = this.answering.then(respond));
  }
}
