import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import getPort from 'get-port';

export interface Platform {
  url: string;
  close(): Promise<void>;
}

/** A throw-away `tokenward up`. It is a process of its own, because Node reads NODE_EXTRA_CA_CERTS only at start. */
export async function startPlatform(settings: Record<string, string>): Promise<Platform> {
  const data = await mkdtemp(join(tmpdir(), 'tokenward-demo-'));
  const port = await getPort({ host: '127.0.0.1' });
  // The demo must never touch a real installation's servers or keys.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(DATABASE_URL|REDIS_URL|TOKENWARD_(?!PYTHON$))/.test(name),
  );
  const child = spawn(
    process.execPath,
    [fileURLToPath(new URL('../main.js', import.meta.url)), 'up', '--data', data, '--port', String(port)],
    {
      env: { ...Object.fromEntries(inherited), ...settings },
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  const exited = once(child, 'exit');
  const close = async (): Promise<void> => {
    child.kill('SIGTERM');
    await exited;
    await rm(data, { recursive: true, force: true });
  };

  const said: string[] = [];
  for await (const line of createInterface(child.stderr)) {
    if (line.startsWith('Tokenward is up')) {
      child.stderr.resume();
      return { url: `http://localhost:${port}`, close };
    }
    said.push(line);
  }
  await close();
  throw new Error(`Tokenward did not start. ${said.join('\n')}`);
}
