import { setTimeout as sleep } from 'node:timers/promises';
import type { Assistant, Integration } from '@tokenward/controller';
import open from 'open';
import { hasPerson } from '../ask.js';
import { Exit, inProgress, printJson, style, tell } from '../terminal.js';
import { type ClientOptions, signedIn } from './login.js';

const PATIENCE_MS = 10 * 60_000;

export async function connect(assistant: string, provider: string, options: ClientOptions): Promise<void> {
  const { api, W } = signedIn(options);
  const path = `${W}/assistants/${encodeURIComponent(assistant)}`;
  // Whatever would stop the browser (no such Integration, no OAuth client, a scope that is off) is said here.
  await api.send('POST', `${path}/integrations/${encodeURIComponent(provider)}/authorization`);
  const look = async (): Promise<Integration> => {
    const found = (await api.json<Assistant>('GET', path)).integrations.find(
      (integration) => integration.provider === provider,
    );
    if (!found) throw new Exit(1, `${assistant} no longer uses ${provider}.`);
    return found;
  };
  const before = await look();
  tell(`Open this page to connect ${provider}:`, `  ${before.connect_url}`);
  if (hasPerson() && /^https?:/.test(before.connect_url))
    await open(before.connect_url).catch(() => undefined);

  async function connected(): Promise<Integration> {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(500)) {
      const now = await look();
      if (now.state === 'connected' && now.connected_at !== before.connected_at) return now;
    }
    throw new Exit(1, 'Nobody finished connecting within ten minutes.');
  }
  const integration = await inProgress('Waiting for the browser', connected());
  if (options.json) return printJson(integration);
  tell(`${style.green('✓')} Connected ${provider}.`);
  if (integration.missing_scopes.length > 0)
    tell(style.yellow(`  Not granted: ${integration.missing_scopes.join(', ')}`));
}
