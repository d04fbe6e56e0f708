// Providers of documents, issues and designs.
import { formOf, json, jsonOf } from '../exchange.js';
import { standardFailure } from '../oauth/server.js';
import { type Outline, revokeByForm, scopesOf } from './outline.js';

const notionError = (status: number, code: string) => json(status, { object: 'error', status, code });

export const notion: Outline = {
  hosts: ['api.notion.com'],
  dialect: {
    authorize: /^api\.notion\.com\/v1\/oauth\/authorize$/,
    token: /^api\.notion\.com\/v1\/oauth\/token$/,
    json: true,
    clientAuth: ['basic'],
    parameters: { owner: 'user' },
    pkce: 'ignored',
    scopes: [],
    accessTokenSeconds: 365 * 86_400,
    offline: () => true,
    refresh: { renews: true, ends: ['access', 'refresh'] },
    issued: ({ access_token, refresh_token }, { account }) =>
      json(200, {
        access_token,
        refresh_token,
        token_type: 'bearer',
        bot_id: 'bot1',
        workspace_id: 'workspace1',
        owner: { user: { id: account } },
      }),
    failed: (error) =>
      error === 'invalid_client'
        ? notionError(401, error)
        : notionError(400, error.replace(/^bad_.*/, 'invalid_grant')),
  },
  identity: {
    route: 'GET api.notion.com/v1/users/me',
    body: { object: 'user', name: 'Tokenward', type: 'bot', bot: { workspace_name: 'Example' } },
    accepts: ({ headers }) => 'notion-version' in headers,
  },
  dead: notionError(401, 'unauthorized'),
  revocation: {
    route: 'POST api.notion.com/v1/oauth/revoke',
    answer: (request, server) =>
      request.headers['notion-version'] && Object.keys(jsonOf(request)).join() === 'token'
        ? revokeByForm(request, server)
        : notionError(400, 'invalid_request'),
  },
};

export const linear: Outline = {
  hosts: ['api.linear.app'],
  dialect: {
    authorize: /^linear\.app\/oauth\/authorize$/,
    token: /^api\.linear\.app\/oauth\/token$/,
    clientAuth: ['body'],
    pkce: 'optional',
    scopes: ['read', 'write', 'issues:create', 'comments:create', 'admin'],
    readScopes: (scope) => scope.split(','),
    accessTokenSeconds: 86_399,
    offline: () => true,
    refresh: { renews: true, ends: ['refresh'] },
    issued: (tokens, { scopes }) => json(200, { ...tokens, token_type: 'Bearer', scope: scopes.join(' ') }),
  },
  identity: {
    route: 'POST api.linear.app/graphql',
    body: { data: { viewer: { email: 'person@example.com', name: 'Example' } } },
    accepts: (request) => String(jsonOf(request).query).includes('viewer'),
  },
  dead: json(401, {
    errors: [{ message: 'Authentication required', extensions: { type: 'authentication error' } }],
  }),
  revocation: {
    route: 'POST api.linear.app/oauth/revoke',
    answer: (request, server) =>
      server.revoke(formOf(request).get('token'))
        ? json(200, { success: true })
        : json(400, { error: 'Token has already been revoked.' }),
  },
};

export const jira: Outline = {
  hosts: ['auth.atlassian.com', 'api.atlassian.com'],
  dialect: {
    authorize: /^auth\.atlassian\.com\/authorize$/,
    token: /^auth\.atlassian\.com\/oauth\/token$/,
    json: true,
    clientAuth: ['body'],
    parameters: { audience: 'api.atlassian.com', prompt: 'consent' },
    pkce: 'ignored',
    scopes: ['read:jira-work', 'write:jira-work', 'read:jira-user', 'offline_access'],
    accessTokenSeconds: 3600,
    offline: ({ scopes }) => scopes.includes('offline_access'),
    refresh: { renews: true, ends: ['refresh'] },
    issued: (tokens, { scopes }) => json(200, { ...tokens, scope: scopes.join(' ') }),
    failed: (error) =>
      error === 'invalid_client'
        ? json(401, { error: 'access_denied' })
        : { ...standardFailure(error), status: 403 },
  },
  identity: {
    route: 'GET api.atlassian.com/oauth/token/accessible-resources',
    body: [
      { id: '11111111-2222-3333-4444-555555555555', name: 'Example', url: 'https://example.atlassian.net' },
    ],
  },
  dead: json(401, { code: 401, message: 'Unauthorized' }),
};

export const asana: Outline = {
  hosts: ['app.asana.com'],
  dialect: {
    authorize: /^app\.asana\.com\/-\/oauth_authorize$/,
    token: /^app\.asana\.com\/-\/oauth_token$/,
    clientAuth: ['body'],
    pkce: 'optional',
    scopes: [
      ...scopesOf('workspaces workspaces.typeahead users teams', ':', 'read'),
      ...scopesOf('projects tasks stories tags attachments', ':', 'read write delete'),
    ],
    accessTokenSeconds: 3600,
    offline: () => true,
    refresh: { renews: false, ends: [] },
    issued: (tokens, { account }) => json(200, { ...tokens, token_type: 'bearer', data: { gid: account } }),
  },
  identity: {
    route: 'GET app.asana.com/api/1.0/users/me',
    body: { data: { gid: '1', name: 'Example', email: 'person@example.com' } },
  },
  dead: json(401, { errors: [{ message: 'Not Authorized' }] }),
  revocation: {
    route: 'POST app.asana.com/-/oauth_revoke',
    answer: (request, server) =>
      server.grants.live(formOf(request).get('token'), 'access')
        ? json(400, { error: 'unsupported_token_type' })
        : revokeByForm(request, server),
  },
};

export const figma: Outline = {
  hosts: ['api.figma.com'],
  dialect: {
    authorize: /^www\.figma\.com\/oauth$/,
    token: /^api\.figma\.com\/v1\/oauth\/token$/,
    refreshAt: /^api\.figma\.com\/v1\/oauth\/refresh$/,
    clientAuth: ['basic'],
    pkce: 'optional',
    scopes: [
      ...scopesOf('current_user file_content file_metadata file_versions', ':', 'read'),
      ...scopesOf('library_content team_library_content library_assets', ':', 'read'),
      ...scopesOf('file_comments file_dev_resources file_variables folders', ':', 'read write'),
    ],
    readScopes: (scope) => scope.split(/[ ,]/),
    accessTokenSeconds: 90 * 86_400,
    offline: () => true,
    refresh: { renews: false, ends: ['access'] },
    issued: (tokens, { account }) => json(200, { ...tokens, token_type: 'bearer', user_id_string: account }),
  },
  identity: {
    route: 'GET api.figma.com/v1/me',
    body: { id: '1', email: 'person@example.com', handle: 'Example' },
  },
  dead: json(403, { status: 403, err: 'Invalid token' }),
};
