// The installation under test: two copies of each app on servers, or one `tokenward up`.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import pg from 'pg';
import { Client } from '../support/client.js';
import { World } from '../support/installation.js';
import type { OwnServers } from '../support/own-servers.js';
import type { AppName } from '../support/platform.js';
import { type Child, freePort } from '../support/processes.js';
import { startTcpProxy } from '../support/tcp-proxy.js';
import type { Disk } from './disks.js';
import { within } from './waiting.js';

export const APPS: AppName[] = ['controller', 'team', 'oauth-broker'];
export const COPIES = [0, 1];

/** No clock is moved. Attempts are short, so that those which are lost are soon taken over. */
const SETTINGS = { TOKENWARD_ATTEMPT_SECONDS: '5', CLOCK_FILE: '' };

export function descendantsOf(pid: number): number[] {
  const table = execFileSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { encoding: 'utf8' });
  const rows = table.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  const family = [pid];
  for (const member of family) for (const [child, parent] of rows) if (parent === member) family.push(child!);
  return family.slice(1);
}

/** A child may have ended since it was listed. */
export function signal(pids: number[], name: NodeJS.Signals) {
  for (const pid of pids)
    try {
      process.kill(pid, name);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
}

/** Stands before the copies of an app, as a service name does. */
async function startBalancer() {
  const ports = [await freePort(), await freePort()];
  const inUse = [ports[0]!];
  const proxy = await startTcpProxy(inUse);
  return {
    ports,
    url: `http://127.0.0.1:${proxy.port}`,
    steer: (copies: number[]) =>
      proxy.down(async () => inUse.splice(0, Infinity, ...copies.map((copy) => ports[copy]!))),
  };
}

export class Stage {
  readonly world = new World();
  /** The Controllers' public addresses. */
  readonly urls: string[] = [];
  /** On servers, each app's processes by copy. */
  readonly copies = {} as Record<AppName, Child[]>;
  /** Processes that ended, though no fault killed them. */
  readonly crashes: string[] = [];
  private readonly balancers: Partial<Record<AppName, Awaited<ReturnType<typeof startBalancer>>>> = {};
  private readonly settings: Record<string, string>[] = [];
  private readonly killed = new Set<Child>();
  private readonly frozen: number[] = [];
  private turn = 0;

  constructor(
    readonly disks: Record<'postgres' | 'redis' | 'embedded', Disk>,
    readonly servers?: OwnServers,
  ) {}

  async start() {
    if (this.servers) return this.startCopies();
    await this.world.start(
      { ...SETTINGS, TOKENWARD_LOG_LEVEL: 'warn' },
      { data: join(this.disks.embedded.path, 'data') },
    );
    this.urls.push(this.world.platform.url);
    this.watch('tokenward up', this.embedded);
  }

  private async startCopies() {
    const [door, broker] = [await startBalancer(), await startBalancer()];
    Object.assign(this.balancers, { controller: door, 'oauth-broker': broker });
    const port = await freePort();
    const internal = (copy: number) => ({
      TOKENWARD_DOOR_PORT: String(door.ports[copy]),
      TOKENWARD_BROKER_PORT: String(broker.ports[copy]),
    });
    this.settings.push(internal(0), { ...internal(1), TOKENWARD_PORT: String(port) });
    const balanced = { TOKENWARD_DOOR_URL: door.url, TOKENWARD_BROKER_URL: broker.url };
    await this.world.start({ ...SETTINGS, ...balanced, ...internal(0) });
    this.urls.push(this.world.platform.url, `http://localhost:${port}`);
    for (const app of APPS) this.copies[app] = [this.watch(app, this.world.platform.apps[app][0]!)];
    await Promise.all(APPS.map((app) => this.revive(app, 1).then(() => this.steer(app, COPIES))));
  }

  get embedded() {
    return this.world.platform.children.at(-1)!;
  }

  /** Sends the other apps' requests to these copies only. Team has no balancer: its copies share the queue. */
  async steer(app: AppName, copies: number[]) {
    await this.balancers[app]?.steer(copies);
  }

  /** Has each Controller wait in the transaction in which it appends to the audit log. Gives the way to let them go on. */
  async holdAppends() {
    const session = new pg.Client(await this.world.platform.databaseUrl());
    await session.connect();
    await session.query('BEGIN; LOCK TABLE audit_heads IN EXCLUSIVE MODE');
    const waiting = `SELECT DISTINCT application_name FROM pg_stat_activity WHERE wait_event_type = 'Lock'`;
    await within(10, async () => (await this.world.sql(waiting)).length === COPIES.length, 100);
    return () => session.end();
  }

  kill(child: Child) {
    this.killed.add(child);
    return child.stop('SIGKILL');
  }

  async revive(app: AppName, copy: number) {
    this.copies[app][copy] = this.watch(app, await this.world.platform.add(app, this.settings[copy]));
  }

  async reviveEmbedded() {
    await this.world.platform.restart();
    this.watch('tokenward up', this.embedded);
  }

  /** With their children, as when a container is paused. */
  freeze(pids: number[]) {
    signal(pids, 'SIGSTOP');
    const children = pids.flatMap(descendantsOf);
    signal(children, 'SIGSTOP');
    this.frozen.push(...pids, ...children);
  }

  thaw() {
    signal(this.frozen.splice(0), 'SIGCONT');
  }

  /** The Controllers take turns. */
  nextUrl() {
    return this.urls[this.turn++ % this.urls.length]!;
  }

  /** Gives nothing if no answer came in time. */
  ask({ token }: Client, method: string, path: string, body?: unknown, headers = {}, patienceMs = 5_000) {
    Client.replies.length = 0;
    return new Client(this.nextUrl(), token)
      .send(method, path, body, headers, AbortSignal.timeout(patienceMs))
      .catch(() => undefined);
  }

  async close() {
    this.thaw();
    await Promise.all(this.world.platform?.children.map((child) => this.kill(child)) ?? []);
    // A server may be down, if the run broke off.
    await this.world.close().catch(console.error);
    await this.servers?.close();
  }

  private watch(name: string, child: Child) {
    void child.exited.then((code) => {
      if (!this.killed.has(child))
        this.crashes.push(`${name} exited with ${code}: ${child.stderr.slice(-600)}`);
    });
    return child;
  }
}
