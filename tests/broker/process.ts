import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { HAS_SERVERS } from '../support/servers.js';

export const MAIN = fileURLToPath(new URL('../../apps/oauth-broker/dist/main.js', import.meta.url));
const EMBEDDED_MAIN = fileURLToPath(new URL('embedded-main.js', import.meta.url));

export interface BrokerProcess {
  url: string;
  stop(): Promise<void>;
}

export async function spawnBroker(
  env: NodeJS.ProcessEnv,
  onOutput: (text: string) => void,
): Promise<BrokerProcess> {
  const port = await freePort();
  const child = spawn(process.execPath, [HAS_SERVERS ? MAIN : EMBEDDED_MAIN], {
    env: { ...env, TOKENWARD_BROKER_PORT: String(port) },
  });
  const closed = once(child, 'close');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      onOutput(text);
    });
  }
  const url = `http://127.0.0.1:${port}`;
  await until(() => {
    if (child.exitCode !== null) throw new Error(`The broker did not start: ${output}`);
    return isUp(url);
  });
  return {
    url,
    async stop() {
      child.kill('SIGTERM');
      await closed;
    },
  };
}

export function isUp(url: string): Promise<boolean> {
  return fetch(`${url}/healthz`).then(
    (response) => response.text().then(() => response.ok),
    () => false,
  );
}

export async function until<T>(look: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (let tries = 0; tries < 2_000; tries++) {
    const found = await look();
    if (found) return found;
    await sleep(25);
  }
  throw new Error('What was awaited never happened.');
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
