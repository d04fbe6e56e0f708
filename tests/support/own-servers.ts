import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { Redis } from 'ioredis';
import pg from 'pg';
import { freePort, until } from './processes.js';

const DEBIAN = '/usr/lib/postgresql';
const NOBODY = 65534;

export type OwnServers = Awaited<ReturnType<typeof startServers>>;

/** Debian keeps PostgreSQL's server programs off the PATH. */
function postgresProgram(name: string) {
  const newest = existsSync(DEBIAN) && readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a))[0];
  return newest ? join(DEBIAN, newest, 'bin', name) : name;
}

/** A throw-away PostgreSQL and Redis on loopback, with the durability that the compose file gives them. */
export async function startServers(folders: { postgres?: string; redis?: string } = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'tokenward-servers-'));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  const [postgresData, redisData] = [folders.postgres ?? 'data', folders.redis ?? '.'];
  if (user) for (const folder of [cwd, ...Object.values(folders)]) chownSync(folder, user.uid, user.gid);
  const [postgresPort, redisPort] = [String(await freePort()), String(await freePort())];
  const env = {
    DATABASE_URL: `postgresql://postgres@127.0.0.1:${postgresPort}/postgres`,
    REDIS_URL: `redis://127.0.0.1:${redisPort}`,
  };
  execFileSync(
    postgresProgram('initdb'),
    ['-D', postgresData, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--locale', 'C', '--no-sync'],
    { cwd, ...user },
  );

  async function redisCommand(command: string) {
    const client = new Redis(env.REDIS_URL, { retryStrategy: () => null }).on('error', () => {});
    return client.call(command).finally(() => client.disconnect());
  }
  async function postgresAnswers() {
    const client = new pg.Client(env.DATABASE_URL);
    await client.connect();
    await client.end();
  }

  async function server(
    program: string,
    args: string[],
    answers: () => Promise<unknown>,
    crash: NodeJS.Signals,
  ) {
    let child: ChildProcess;
    const log = join(cwd, `${basename(program)}.log`);
    const output = openSync(log, 'a');
    const start = async () => {
      child = spawn(program, args, { cwd, ...user, stdio: ['ignore', output, output] });
      await once(child, 'spawn');
      await until(() =>
        answers().then(
          () => true,
          () => false,
        ),
      );
    };
    const stop = async () => void (child.kill(crash) && (await once(child, 'exit')));
    await start();
    return {
      start,
      /** As in a crash. */
      stop,
      pid: () => child.pid!,
      hasExited: () => child.exitCode !== null,
      log: () => readFileSync(log, 'utf8'),
    };
  }
  const postgres = await server(
    postgresProgram('postgres'),
    ['-D', postgresData, '-p', postgresPort, '-k', cwd, '-c', 'max_connections=300'],
    postgresAnswers,
    'SIGQUIT',
  );
  const redisArgs = ['--port', redisPort, '--bind', '127.0.0.1', '--save', '', '--appendonly', 'yes'];
  redisArgs.push('--dir', redisData);
  const redis = await server('redis-server', redisArgs, () => redisCommand('ping'), 'SIGKILL').catch(
    async (error) => {
      await postgres.stop();
      throw error;
    },
  );

  return {
    env,
    postgres,
    redis,
    flushRedis: () => redisCommand('flushall'),
    async close() {
      await Promise.all([postgres.stop(), redis.stop()]);
      rmSync(cwd, { recursive: true, force: true });
    },
  };
}
