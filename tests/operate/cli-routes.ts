import type { Command } from 'commander';
import { program } from '../../apps/cli/src/commands.js';
import type { Client } from '../support/client.js';

function leavesOf(parent: Command, words: string[]): [string, Command][] {
  return parent.commands.flatMap((command) => {
    const path = [...words, command.name()];
    return command.commands.length > 0 ? leavesOf(command, path) : [[path.join(' '), command]];
  });
}

/** Every command, by its words. */
export const COMMANDS = new Map(leavesOf(program, []));

export async function routesOf(client: Client): Promise<string[]> {
  const { paths } = await client.ok('GET', '/openapi.json');
  return Object.entries<object>(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map(
      (method) => `${method.toUpperCase()} ${path.replace('/v1/workspaces/{workspace}', 'W')}`,
    ),
  );
}

const A = 'W/assistants/{assistant}';
const I = `${A}/integrations/{provider}`;

/** The routes that each command is there for. cli.slow.spec.ts sees it call them. */
export const CALLED_BY: Record<string, string[]> = {
  doctor: ['GET /readyz'],
  login: ['POST /v1/sessions'],
  logout: ['DELETE /v1/sessions/current'],
  'account show': ['GET /v1/me', 'GET /v1/me/factors'],
  'account join': ['POST /v1/invitations/check', 'POST /v1/invitations/acceptance'],
  'account change-password': ['PUT /v1/me/password'],
  'account add-authenticator': ['POST /v1/me/totp'],
  'account confirm-authenticator': ['POST /v1/me/totp/confirmation'],
  'account sign-out-others': ['DELETE /v1/sessions/others'],
  'account remove-authenticator': ['POST /v1/me/totp/removal'],
  'assistants list': ['GET W/assistants', 'GET /v1/bundled-assistants'],
  'assistants show': [`GET ${A}`],
  'assistants install': ['POST W/assistants', 'POST W/reviews'],
  'assistants review': ['GET W/reviews/{digest}'],
  'assistants versions': [`GET ${A}/versions`],
  'assistants rollback': [`PUT ${A}`],
  'assistants uninstall': [`DELETE ${A}`],
  'assistants mode': [`PUT ${I}`, `PUT ${A}/stored-inputs/{name}/mode`],
  'assistants approvers': [`PUT ${A}/approvers`],
  'assistants pause': [`PUT ${A}/pause`],
  'assistants resume': [`DELETE ${A}/pause`],
  'actions list': ['GET W/actions', 'GET /v1/key'],
  'connections list': ['GET W/connections'],
  'connections connect': [`PUT ${I}/token`, `PUT ${A}/stored-inputs/{name}`],
  'connections disconnect': [`DELETE ${I}`, `DELETE ${A}/stored-inputs/{name}`],
  'connections check': [`POST ${I}/check`],
  'connections confirm-routes': [`PUT ${I}/routes`],
  'connections revocations': ['GET W/revocations'],
  'connections dismiss': ['DELETE W/revocations/{id}'],
  'connections revoke-all': ['POST W/revocations'],
  'providers list': ['GET /v1/providers'],
  'providers put': ['PUT /v1/providers/{provider}'],
  'providers remove': ['DELETE /v1/providers/{provider}'],
  'providers set-client': ['PUT /v1/providers/{provider}/client'],
  'providers remove-client': ['DELETE /v1/providers/{provider}/client'],
  'providers enable': ['PUT /v1/providers/{provider}/scopes'],
  invoke: ['POST W/operations', 'POST W/files'],
  'operations list': ['GET W/operations'],
  'operations show': ['GET W/operations/{id}'],
  'operations logs': ['GET W/operations/{id}/logs'],
  'operations approve': ['POST W/operations/{id}/response'],
  'operations cancel': ['POST W/operations/{id}/cancel'],
  'operations settle': ['POST W/operations/{id}/settlement'],
  'operations download': ['GET W/files/{file}'],
  'keys create': ['POST W/keys'],
  'keys list': ['GET W/keys'],
  'keys revoke': ['DELETE W/keys/{id}'],
  'keys pause': ['PUT W/keys/{id}/pause'],
  'keys resume': ['DELETE W/keys/{id}/pause'],
  'rules list': ['GET W/rules'],
  'rules create': ['POST W/rules'],
  'rules delete': ['DELETE W/rules/{id}'],
  'people list': ['GET W/people'],
  'people invite': ['POST W/invitations'],
  'people invitations': ['GET W/invitations'],
  'people withdraw': ['DELETE W/invitations/{invitation}'],
  'people role': ['PUT W/people/{id}'],
  'people remove': ['DELETE W/people/{id}'],
  'people domains': ['GET W/domains'],
  'people set-domains': ['PUT W/domains'],
  'workspaces create': ['POST /v1/workspaces'],
  'workspaces rename': ['PUT W'],
  'workspaces pause': ['PUT W/pause'],
  'workspaces resume': ['DELETE W/pause'],
  'workspaces delete': ['DELETE W'],
  'operators list': ['GET /v1/operators'],
  'operators add': ['POST /v1/operators'],
  'operators remove': ['DELETE /v1/operators/{id}'],
  'audit list': ['GET W/audit', 'GET /v1/audit'],
  'audit verify': ['POST W/audit/verify', 'POST /v1/audit/verify'],
  'audit export': ['GET W/audit/export', 'GET /v1/audit/export'],
  'audit activity': ['GET W/activity'],
  'webhooks list': ['GET W/webhooks'],
  'webhooks create': ['POST W/webhooks'],
  'webhooks delete': ['DELETE W/webhooks/{id}'],
  'mail show': ['GET W/mail'],
  'mail subscribe': ['PUT W/mail'],
};

/** The routes with no command of their own, each under its reason. */
export const NO_COMMAND: Record<string, string[]> = {
  'For a supervisor; `doctor` asks /readyz.': ['GET /healthz'],
  '`mcp` passes messages on, unchanged.': ['GET /mcp', 'POST /mcp'],
  '`install` asks it by itself, to pack Python libraries.': ['GET W/runtime'],
  '`import` makes the same Assistant on this machine, for `install`.': [
    'POST W/imports/openapi',
    'POST W/imports/mcp',
  ],
  "Counts for the console's badge; `inbox` lists the operations.": ['GET W/inbox'],
  "A provider's consent needs a browser, to which `connect` gives the link.": [
    `POST ${I}/authorization`,
    'GET /oauth/callback',
    'GET /oauth/callback-mcp',
  ],
  '`login --browser` and `session --browser` ask these; single-sign-on.slow.spec.ts tries that.': [
    'GET /v1/sso',
    'POST /v1/terminal-sign-ins',
    'POST /v1/terminal-sign-ins/collection',
  ],
  "The browser's half of that.": [
    'POST /v1/terminal-sign-ins/check',
    'POST /v1/terminal-sign-ins/confirmation',
  ],
  'The OpenID provider needs a browser.': [
    'POST /v1/sso/flows',
    'POST /v1/sso/flows/abandonment',
    'POST /v1/sso/sessions',
    'POST /v1/me/sign-in',
    'POST /v1/me/sign-in/completion',
    'POST /v1/me/sso',
    'POST /v1/me/sso/completion',
    'POST W/operations/{id}/sign-in',
  ],
  'MCP clients call these, and not people.': [
    'GET /.well-known/oauth-protected-resource',
    'GET /.well-known/oauth-protected-resource/mcp',
    'GET /.well-known/oauth-authorization-server',
    'POST /oauth/register',
    'GET /oauth/authorize',
    'POST /oauth/token',
    'POST /oauth/revoke',
  ],
  'An MCP client sends the browser to its consent page, and is answered through it.': [
    'POST /v1/client-requests/check',
    'POST W/client-requests/approval',
    'POST /v1/client-requests/refusal',
  ],
  'A passkey needs a browser.': [
    'POST /v1/me/passkeys',
    'POST /v1/me/passkeys/challenge',
    'POST /v1/me/passkeys/removal',
    'POST W/operations/{id}/challenge',
  ],
};
