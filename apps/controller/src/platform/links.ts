/** The paths of the pages that people are sent to. None carries authority but the invitation. */
export const PAGES = {
  assistant: (workspace: string, assistant: string) => `/w/${workspace}/assistants/${assistant}`,
  connect: (workspace: string, assistant: string, provider: string) =>
    `${PAGES.assistant(workspace, assistant)}/connect/${provider}`,
  operation: (workspace: string, id: string) => `/w/${workspace}/operations/${id}`,
  inbox: (workspace: string) => `/w/${workspace}/inbox`,
  audit: (workspace: string) => `/w/${workspace}/activity/audit`,
  // In the fragment, the token reaches no log and no Referer.
  invitation: (token: string) => `/invitation#${token}`,
  consent: (request: string) => `/consent/${request}`,
  ssoCallback: '/sso/callback',
  terminal: '/terminal',
  oauthCallback: '/oauth/callback',
  // No other provider sends a code here, so a remote MCP server cannot have one delivered into its own consent.
  mcpCallback: '/oauth/callback-mcp',
};

/** Where an MCP client learns how to sign in, and the one scope that it asks for. */
export const RESOURCE_METADATA = '/.well-known/oauth-protected-resource';
export const MCP_SCOPE = 'mcp';
