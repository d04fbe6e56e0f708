import type { Assistant, Integration } from '@tokenward/api';
import { MCP_PROVIDER } from '@tokenward/contracts';
import { type Api, readProvider } from './api.js';

/** What people would meet when they come to connect their own accounts, and could not mend themselves. */
export async function obstaclesTo(
  api: Api,
  { id, reviewed }: Assistant,
  integration: Integration | undefined,
): Promise<string[]> {
  const obstacles = reviewed
    ? []
    : [
        `Nobody has reviewed ${id}, so people are told not to connect yet. Run \`tokenward assistants review ${id}\`.`,
      ];
  if (!integration || integration.provider === MCP_PROVIDER) return obstacles;
  const { provider, disabled_scopes } = integration;
  const entry = await readProvider(api, provider);
  if (entry?.oauth && !entry.client)
    obstacles.push(
      `${entry.name} has no OAuth client, so ${entry.token ? 'each person must make and paste a token' : 'nobody can connect'}. An operator sets one with \`tokenward providers set-client ${provider} CLIENT_ID\`.`,
    );
  if (disabled_scopes.length > 0)
    obstacles.push(
      `People cannot grant ${disabled_scopes.join(', ')} until an operator runs \`tokenward providers enable ${provider} ${disabled_scopes.join(' ')}\`.`,
    );
  return obstacles;
}
