import { loadCatalog } from '@tokenward/catalog';
import { MCP_PROVIDER, type McpListing, Secret } from '@tokenward/contracts';
import { GuardedClient } from '@tokenward/egress';
import { ImportError, importMcp, type McpImport, serverUrlOf, writeProject } from '@tokenward/importer';
import {
  listTools,
  McpError,
  offersOAuth,
  type Send,
  sendWith,
  wantsCredential,
} from '@tokenward/mcp-client';
import { assistantIdProblem, visible } from '@tokenward/schemas';
import { ask, hasPerson } from '../ask.js';
import { readStdin } from '../stdin.js';
import { Exit, inProgress, printJson, style, tell } from '../terminal.js';

interface Options {
  out: string;
  id?: string;
  token?: boolean;
  oauth?: boolean;
  /** Unless said, it is found out. */
  credential?: boolean;
  json?: boolean;
}

export async function importFromMcp(typed: string, options: Options): Promise<void> {
  const problem = options.id === undefined ? undefined : assistantIdProblem(options.id);
  if (problem) throw new Exit(2, `--id ${problem}.`);
  const catalog = loadCatalog(process.env.TOKENWARD_PROVIDERS_DIR, process.env.TOKENWARD_PRIVATE_HOSTS);
  const client = new GuardedClient({
    proxy: process.env.HTTPS_PROXY || undefined,
    privateHosts: catalog.privateHosts,
  });
  try {
    const listing = await list(serverUrlOf(typed, catalog), sendWith(client), options);
    const made = importMcp(listing, { catalog, id: options.id });
    report(made, await writeProject(options.out, made.files), listing, options);
  } catch (error) {
    throw error instanceof McpError || error instanceof ImportError ? new Exit(1, error.message) : error;
  } finally {
    await client.close();
  }
}

async function list(url: string, send: Send, options: Options): Promise<McpListing> {
  const listWith = (token?: Secret) => inProgress('Listing the tools', listTools(url, send, token));
  if (!options.token && !options.oauth) {
    try {
      const listing = await listWith();
      return { ...listing, needs_credential: options.credential ?? listing.needs_credential };
    } catch (error) {
      if (!wantsCredential(error)) throw error;
    }
    if (!hasPerson())
      throw new Exit(
        1,
        `${new URL(url).host} wants a credential to list its tools. Add --token and give one on stdin, or add --oauth to sign in.`,
      );
  }
  const question = 'The server wants a credential. Sign in with your browser? If not, paste a token.';
  const signsIn =
    options.oauth ||
    (!options.token && (await offersOAuth(url, send)) && (await ask.confirm(question, true)));
  return listWith(
    signsIn ? await (await import('./browser.js')).signInWithBrowser(url, send) : await readToken(),
  );
}

async function readToken(): Promise<Secret> {
  const given = process.stdin.isTTY
    ? await ask.hidden('A token for the server. It is not saved.')
    : await readStdin('a token');
  const token = given.trim().replace(/^Bearer +/i, '');
  if (!/^[!-~]+$/.test(token)) throw new Exit(1, 'A token is one word of printable ASCII, and this is not.');
  return new Secret(token);
}

function report(
  { id, actions, leftOut }: McpImport,
  removed: string[],
  { needs_credential }: McpListing,
  { out, json }: Options,
): void {
  if (json) return printJson({ id, actions, left_out: leftOut, removed, needs_credential });
  tell(
    `${style.green('✓')} Imported ${actions.length} of ${actions.length + leftOut.length} tools into ${out}, as ${id}.`,
    ...leftOut.map(({ tool, reason }) => style.yellow(`  Left out ${visible(tool) || 'a tool'}: ${reason}`)),
    ...(removed.length > 0 ? [`  No longer there: ${removed.join(', ')}`] : []),
    '  Every tool is a write, unless an owner marks it as a read when installing.',
    `  Next: tokenward install ${out}`,
    ...(needs_credential
      ? [`  Then: tokenward connect ${id} ${MCP_PROVIDER}, with --token to paste one`]
      : []),
  );
}
