import { setTimeout as sleep } from 'node:timers/promises';
import type { Integration } from '@tokenward/api';
import { MCP_PROVIDER } from '@tokenward/contracts';
import open from 'open';
import { hasPerson } from '../ask.js';
import { Exit, inert, inProgress, printJson, style, tell, warn } from '../terminal.js';
import { type Api, readAssistant, readProvider } from './api.js';
import { type ClientOptions, signedIn } from './login.js';
import { tellWhereToRevoke } from './revocations.js';

const PATIENCE_S = 600;

export async function connect(
  assistant: string,
  provider: string,
  options: ClientOptions & { wait?: number },
): Promise<void> {
  const { api, path } = signedIn(options);
  const look = async (): Promise<Integration> => {
    const { integrations, stored_inputs } = await readAssistant(api, path, assistant);
    const found = integrations.find((integration) => integration.provider === provider);
    if (!found && stored_inputs.some(({ id }) => id === provider))
      throw new Exit(1, `${provider} is a Stored Input. Add --token to enter it.`);
    if (!found) throw new Exit(1, `${assistant} declares no Integration ${provider}.`);
    return found;
  };
  const before = await look();
  if (provider !== MCP_PROVIDER) await requireClient(api, before);
  tell(`Open this page to connect ${provider}:`, `  ${before.connect_url}`);
  if (hasPerson() && /^https?:/.test(before.connect_url))
    await open(before.connect_url).catch(() => undefined);
  const seconds = options.wait ?? (hasPerson() ? PATIENCE_S : 0);
  if (seconds === 0) {
    if (options.json) printJson(before);
    throw new Exit(3, 'To wait for that here, add --wait SECONDS.');
  }

  async function connected(): Promise<Integration> {
    for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(500)) {
      const now = await look();
      if (now.state === 'connected' && now.connected_at !== before.connected_at) return now;
    }
    throw new Exit(1, `Nobody finished connecting within ${seconds} seconds.`);
  }
  const integration = await inProgress('Waiting for the browser', connected());
  if (before.pasted) await tellWhereToRevoke(api, path, assistant, provider);
  if (options.json) return printJson(integration);
  const { account, missing_scopes, disabled_scopes, affected_actions } = integration;
  if (missing_scopes.length === 0)
    return tell(`${style.green('✓')} Connected ${provider}${account ? ` as ${inert(account)}` : ''}.`);
  tell(
    `${style.yellow('warning')}: ${provider} is connected, but without ${missing_scopes.join(', ')}.`,
    ...(affected_actions.length > 0 ? [`  These Actions may not work: ${affected_actions.join(', ')}`] : []),
    `  To grant the rest${disabled_scopes.length > 0 ? ', once the operator has enabled it' : ''}: tokenward connect ${assistant} ${provider}`,
  );
}

/** Says here what would stop the person in the browser, or limit what they get. */
async function requireClient(
  api: Api,
  { provider, scopes, disabled_scopes, connect_url }: Integration,
): Promise<void> {
  const entry = await readProvider(api, provider);
  if (!entry?.client) {
    const mend = entry?.token ? 'Add --token to paste a token instead.' : `The steps are at ${connect_url}`;
    throw new Exit(1, `The operator has not set up an OAuth client for ${entry?.name ?? provider}. ${mend}`);
  }
  if (disabled_scopes.length === 0) return;
  const off = `The operator has not enabled ${disabled_scopes.join(', ')} on the OAuth client for ${entry.name}.`;
  if (disabled_scopes.length === scopes.length) throw new Exit(1, off);
  warn(off);
}
