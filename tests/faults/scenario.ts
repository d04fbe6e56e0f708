import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../support/client.js';
import { OWNER, World, ZONES } from '../support/installation.js';
import type { OwnServers } from '../support/own-servers.js';
import type { AppName } from '../support/platform.js';
import { freePort, until } from '../support/processes.js';
import { startTcpProxy } from '../support/tcp-proxy.js';
import { judge } from './verdict.js';

const CALLERS = 12;
const APPS: AppName[] = ['controller', 'team', 'oauth-broker'];

/** Runs `count` mixed reads and writes on two of each app, through one fault after another. */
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
      await Promise.all([traffic.runUpTo(last), midway.then((): Promise<unknown> => strike())]);
      console.error(`${traffic.started} operations sent; survived: ${name}`);
    }
    await traffic.finish();
    return await judge(world, traffic.accepted);
  } finally {
    await world.close();
  }
}

class Traffic {
  started = 0;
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

  /** As a careful caller does: the same Idempotency-Key, at either Controller, until one accepts. */
  private async send(n: number) {
    const read = `GET ${ZONES}?n=${n}`;
    const [action, calls] =
      n % 40 === 7
        ? ['password', [`${this.world.dnsWrite}?n=${n}`]]
        : ['unasked', n % 3 === 0 ? [read, `POST https://api.example.com/write?n=${n}`, read] : [read]];
    const headers = { 'idempotency-key': String(n), prefer: 'wait=2' };
    for (let tries = 0; tries < 200; tries++) {
      const agent = new Client(this.controllers[(n + tries) % 2]!, this.world.agent.token);
      const reply = await agent
        .send('POST', 'W/operations', { assistant: 'writer', action, input: { calls } }, headers)
        .catch(() => undefined);
      if (reply && reply.status < 300) {
        this.accepted.set(String(n), reply.body.id);
        return void this.approve(reply.body);
      }
      await sleep(150);
    }
    throw new Error(`Operation ${n} was never accepted.`);
  }

  /** One at a time, as a person does. A password that is being checked when a Controller dies counts as a wrong try. */
  private approve({ id, request }: { id: string; request?: { fingerprint: string } }) {
    if (!request) return undefined;
    const answer = { fingerprint: request.fingerprint, password: OWNER.password };
    const respond = () =>
      this.world.owner.send('POST', `W/operations/${id}/response`, answer).catch(() => undefined);
    return (this.answering = this.answering.then(respond));
  }
}
