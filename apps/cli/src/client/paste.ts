import type { Assistant, Integration } from '@tokenward/api';
import { MCP_PROVIDER } from '@tokenward/contracts';
import { ask, hasPerson } from '../ask.js';
import { Exit, inert, printJson, style, tell, warn } from '../terminal.js';
import { type Api, ASSISTANT, dataOf, hasCode, readAssistant, readProvider } from './api.js';
import { type ClientOptions, signedIn } from './login.js';
import { inSession, readSecret } from './person.js';
import type { ProofOptions } from './sign-in.js';

export type PasteOptions = ClientOptions & ProofOptions & { allowWrites?: boolean; probe?: boolean };

interface Target {
  api: Api;
  path: { workspace: string; assistant: string };
  assistant: Assistant;
  options: PasteOptions;
}

/** Gives an Integration its token, or a Stored Input its value. */
export async function paste(id: string, name: string, options: PasteOptions): Promise<void> {
  const { api, path: workspace } = signedIn(options);
  const path = { ...workspace, assistant: id };
  const assistant = await readAssistant(api, workspace, id);
  const target = { api, path, assistant, options };
  const integration = assistant.integrations.find(({ provider }) => provider === name);
  const input = assistant.stored_inputs.find((candidate) => candidate.id === name);
  if (!assistant.reviewed) warn(`${id} was installed with a stored login, and nobody has reviewed it.`);
  const mode = (integration ?? input)?.mode;
  if (mode)
    tell(
      mode === 'personal'
        ? 'This account will be yours alone.'
        : 'Every key of the workspace will act on this account.',
    );
  if (integration) return pasteToken(target, integration);
  if (input) return pasteValue(target, input);
  const known = [
    ...assistant.integrations.map(({ provider }) => provider),
    ...assistant.stored_inputs.map((one) => one.id),
  ];
  throw new Exit(
    1,
    `${id} declares no Integration or Stored Input ${name}. It has: ${known.join(', ') || 'none'}.`,
  );
}

async function pasteToken(
  { api, path, assistant, options }: Target,
  integration: Integration,
): Promise<void> {
  const { provider, disabled_scopes } = integration;
  const { name, label } = await explainToken(api, integration);
  const { secret: token, proof } = await readSecret(label, options);
  const off = disabled_scopes.join(', ');
  const allow_writes =
    options.allowWrites ??
    (off !== '' &&
      hasPerson() &&
      (await dataOf(api.GET('/v1/me'))).operator &&
      (await ask.confirm(`Enable ${off} in all workspaces? Each write still needs approval.`)));
  const params = { path: { ...path, provider }, query: { digest: assistant.digest, mode: integration.mode } };
  const made = await inSession(api, proof, (caller) =>
    dataOf(
      caller.PUT(`${ASSISTANT}/integrations/{provider}/token`, { params, body: { token, allow_writes } }),
    ),
  );
  if (options.json) printJson(made);
  else
    tell(
      `${style.green('✓')} ${inert(`Connected ${provider}${made.account ? ` as ${made.account}` : ''}.`)}`,
    );
  if (!made.verified) tell(inert(`${name} did not confirm it. It may be too narrow to read the account.`));
  if (off && !allow_writes)
    warn(`Calls that need ${off} are refused until an operator allows writes, at ${integration.connect_url}`);
  if (made.revoke_url)
    tell(
      inert(`The earlier token is forgotten. Unless you use it elsewhere, revoke it at ${made.revoke_url}`),
    );
}

/** Says which token is wanted, and gives the provider's name and the prompt. */
async function explainToken(
  api: Api,
  { provider, scopes }: Integration,
): Promise<{ name: string; label: string }> {
  if (provider === MCP_PROVIDER) {
    const [url = ''] = scopes;
    tell(inert(`The token is sent only to ${url}`));
    return { name: new URL(url).host, label: "The server's token" };
  }
  const entry = await readProvider(api, provider);
  if (!entry?.token)
    throw new Exit(1, `${entry?.name ?? provider} has no token to paste. Connect it without --token.`);
  const permissions = new Set(
    entry.scopes.flatMap((scope) => (scopes.includes(scope.id) ? scope.permissions : [])),
  );
  const lines = [`Make a token at ${entry.token.url}`];
  if (permissions.size > 0)
    lines.push('Give it these permissions:', ...[...permissions].map((one) => `  ${one}`));
  tell(...lines.map(inert));
  return { name: entry.name, label: `${entry.name} token${entry.token.with_user ? ', as USER:TOKEN' : ''}` };
}

async function pasteValue(
  { api, path, assistant, options }: Target,
  input: Assistant['stored_inputs'][number],
): Promise<void> {
  const { id: name, label, description, host, help_url } = input;
  tell(
    ...[description, ...(help_url ? [`Get one at ${help_url}`] : []), `It is sent only to ${host}.`].map(
      inert,
    ),
  );
  const { secret: value, proof } = await readSecret(label, options);
  const params = { path: { ...path, name }, query: { digest: assistant.digest, mode: input.mode } };
  const saved = await inSession(api, proof, (caller) =>
    dataOf(
      caller.PUT(`${ASSISTANT}/stored-inputs/{name}`, { params, body: { value, probe: options.probe } }),
    ),
  ).catch((error: unknown) => {
    if (!hasCode(error, 'token_refused')) throw error;
    throw new Exit(1, `${error.message} If it is only too narrow for that call, add --no-probe.`);
  });
  if (options.json) printJson(saved);
  else
    tell(
      `${style.green('✓')} Saved ${name}. ${saved.verified ? `${host} accepts it.` : 'It is not confirmed.'}`,
    );
}
