// Runs a command with DATABASE_URL and REDIS_URL naming a throw-away PostgreSQL and Redis.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { startServers } from '../tests/support/own-servers.js';

const [command = '', ...args] = process.argv.slice(2);
const servers = await startServers();
try {
  const [code] = await once(
    spawn(command, args, { stdio: 'inherit', env: { ...process.env, ...servers.env } }),
    'exit',
  );
  process.exitCode = code ?? 1;
} finally {
  await servers.close();
}
