import { randomUUID } from 'node:crypto';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { ALLOCATOR } from '../../apps/cli/src/up/allocator.js';
import { generateKeys } from '../../apps/cli/src/up/keys.js';
import { ClockFile } from './clock-file.js';
import { type Child, CLI, freePort, inRepo, start } from './processes.js';
import { freshDatabase, HAS_SERVERS, roleUrl, type TestDatabase } from './database.js';

export type AppName = 'controller' | 'team' | 'oauth-broker';

export interface RunningPlatform {
  url: string;
  databaseUrl(): Promise<string>;
  /** Every setting that any app got. */
  settings: Record<string, string>;
  /** Everything that any process has printed. */
  logs(): string;
  clock: ClockFile;
}

export interface Platform extends RunningPlatform {
  /** Stops every app, runs `meanwhile`, and starts them again. */
  restart<T>(meanwhile?: () => Promise<T>, signal?: NodeJS.Signals): Promise<T>;
  close(): Promise<void>;
  /** Every process that was started, oldest first. */
  children: Child[];
  /** On real servers only: the apps' processes, and a way to start more. */
  apps: Record<AppName, Child[]>;
  add(app: AppName, changes?: Record<string, string>): Promise<Child>;
}

/** The settings that each app may see. Team gets no database, and only the broker gets the vault key. */
export const WITHHELD: Record<AppName, RegExp> = {
  controller: /VAULT_|TEAM_BROKER/,
  team: /DATABASE_URL|VAULT_|PRIVATE_KEY|AUDIT_KEY|CONTROLLER_BROKER|OWNER/,
  'oauth-broker': /REDIS|PRIVATE_KEY|AUDIT_KEY|TEAM_CONTROLLER|OWNER/,
};

export interface PlatformOptions {
  /** Even where there are servers. */
  embedded?: boolean;
  onOutput?(text: string): void;
  /** The embedded mode's data folder. */
  data?: string;
  /** Runs before the first start. On servers it makes the database. */
  prepare?(folder: string, clock: ClockFile): Promise<TestDatabase | undefined>;
}

/** Embedded, one `tokenward up`. On real servers, each app as its own process with only its own settings and role. */
export async function startPlatform(
  extra: Record<string, string>,
  { embedded = !HAS_SERVERS, onOutput, data, prepare }: PlatformOptions = {},
): Promise<Platform> {
  const folder = await mkdtemp(join(tmpdir(), 'tw-'));
  const [port, internal, broker] = [await freePort(), await freePort(), await freePort()];
  const clock = new ClockFile(join(folder, 'clock'));
  clock.set(Date.now());
  const database = (await prepare?.(folder, clock)) ?? (embedded ? undefined : await freshDatabase());
  const settings: Record<string, string> = {
    TMPDIR: folder,
    CLOCK_FILE: clock.path,
    TOKENWARD_LOG_LEVEL: 'info',
    TOKENWARD_PORT: String(port),
    ...generateKeys(),
    ...(database && {
      DATABASE_URL: database.url,
      REDIS_URL: process.env.REDIS_URL!,
      TOKENWARD_REDIS_PREFIX: `test-${randomUUID()}`,
      TOKENWARD_DOOR_PORT: String(internal),
      TOKENWARD_DOOR_URL: `http://127.0.0.1:${internal}`,
      TOKENWARD_BROKER_PORT: String(broker),
      TOKENWARD_BROKER_URL: `http://127.0.0.1:${broker}`,
      TOKENWARD_TEAM_PORT: '0',
    }),
    ...extra,
  };
  const children: Child[] = [];
  const apps: Platform['apps'] = { controller: [], team: [], 'oauth-broker': [] };

  async function launch(args: string[], env: NodeJS.ProcessEnv) {
    const child = start(
      [...(env.CLOCK_FILE ? ['--import', inRepo('tests/support/clock.js')] : []), ...args],
      env,
    );
    if (onOutput) child.onOutput(onOutput);
    children.push(child);
    await child.said(database ? 'is up' : 'Tokenward is up');
    return child;
  }
  async function add(app: AppName, changes = {}) {
    const own = Object.entries({
      ...settings,
      DATABASE_URL: roleUrl(settings.DATABASE_URL!, app.replace('oauth-', '')),
      ...changes,
    }).filter(([name]) => !WITHHELD[app].test(name));
    const child = await launch([inRepo(`apps/${app}/dist/main.js`)], Object.fromEntries(own));
    apps[app].push(child);
    return child;
  }
  // With the allocator's settings `up` starts no second process, so the one that a test freezes is the platform.
  const boot = () =>
    database
      ? Promise.all([add('controller'), add('team'), add('oauth-broker')])
      : launch([CLI, 'up', '--data', data ?? join(folder, 'data')], { ...ALLOCATOR, ...settings });
  const stop = (signal?: NodeJS.Signals) => Promise.all(children.map((child) => child.stop(signal)));

  const sockets = async () => (await readdir(folder)).filter((name) => name.startsWith('tokenward-db-'));

  const platform: Platform = {
    url: `http://localhost:${port}`,
    settings,
    clock,
    children,
    apps,
    add,
    logs: () => children.map(({ stdout, stderr }) => stdout + stderr).join(''),
    async databaseUrl() {
      return (
        database?.url ??
        `postgresql://postgres@localhost/postgres?host=${join(folder, (await sockets())[0]!)}`
      );
    },
    async restart<T>(meanwhile?: () => Promise<T>, signal?: NodeJS.Signals) {
      await stop(signal);
      for (const left of await sockets()) await rm(join(folder, left), { recursive: true });
      const result = await meanwhile?.();
      await boot();
      return result as T;
    },
    async close() {
      await stop();
      await database?.close();
      if (database) await forgetRedis(settings.TOKENWARD_REDIS_PREFIX!);
      await rm(folder, { recursive: true, force: true });
    },
  };
  await boot().catch(async (error) => {
    await platform.close();
    throw error;
  });
  return platform;
}

/** Removes one installation's keys, as a flush would. */
export async function forgetRedis(prefix: string) {
  const redis = new Redis(process.env.REDIS_URL!);
  const keys = await redis.keys(`${prefix}:*`);
  if (keys.length > 0) await redis.del(keys);
  redis.disconnect();
}
