import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { ask, hasPerson } from '../ask.js';
import { Exit, printJson, tell } from '../terminal.js';
import { type Api, connectTo, dataOf } from './api.js';
import { type ProofOptions, readPassword, signIn, signInByBrowser } from './sign-in.js';

const DEFAULT_URL = 'http://localhost:7400';

interface Login {
  url: string;
  token?: string;
  workspace?: string;
}

export interface ClientOptions {
  workspace?: string;
  json?: boolean;
}

export const loginFile = (): string =>
  join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'tokenward', 'login.json');

/** A file that is missing or damaged means signing in again. */
function storedLogin(): Partial<Login> {
  try {
    return { ...JSON.parse(readFileSync(loginFile(), 'utf8')) };
  } catch {
    return {};
  }
}

/** From the environment, or else from `login`. A stored token goes only to the server that issued it. */
export function currentLogin(wanted = process.env.TOKENWARD_URL): Login {
  const stored = storedLogin();
  const address = wanted || stored.url || DEFAULT_URL;
  const url = /^https?:\/\//.test(address) && URL.parse(address)?.origin;
  if (!url) throw new Exit(2, `${address} is not an http or https address.`);
  const token = process.env.TOKENWARD_TOKEN;
  return token ? { url, token } : url === stored.url ? { ...stored, url } : { url };
}

/** The API as the signed-in caller, and the workspace's part of a path. */
export function signedIn(options: ClientOptions): { api: Api; path: { workspace: string } } {
  const { url, token, workspace = 'default' } = currentLogin();
  if (!token) throw new Exit(1, `Sign in to ${url} with \`tokenward login\`, or set TOKENWARD_TOKEN.`);
  return { api: connectTo(url, token), path: { workspace: options.workspace ?? workspace } };
}

type LoginOptions = ClientOptions & ProofOptions & { url?: string; email?: string; browser?: boolean };

/** Where there is single sign-on, a person at a terminal goes through the browser unless they give an email. */
async function storedToken(url: string, options: LoginOptions): Promise<string> {
  const hasSso = async () => (await dataOf(connectTo(url).GET('/v1/sso'))).provider !== null;
  // If the server cannot say, the sign-in by password reports why.
  if (options.browser || (!options.email && hasPerson() && (await hasSso().catch(() => false))))
    return signInByBrowser(url, true);
  if (!options.email && !hasPerson()) throw new Exit(2, 'There is no terminal to ask at. Add --email.');
  const email = options.email ?? (await ask.text(`Your email at ${url}`));
  const password = await readPassword(email, url, options);
  return signIn(url, { email, password, code: options.code, stored: true });
}

export async function login(options: LoginOptions): Promise<void> {
  const { url } = currentLogin(options.url);
  const token = await storedToken(url, options);
  const me = await dataOf(connectTo(url, token).GET('/v1/me'));
  const workspace = options.workspace ?? me.workspaces[0]?.id;

  mkdirSync(dirname(loginFile()), { recursive: true, mode: 0o700 });
  writeFileSync(loginFile(), JSON.stringify({ url, token, workspace }), { mode: 0o600 });
  if (options.json) printJson(me);
  else tell(`Signed in to ${url} as ${me.email}, in the workspace ${workspace}.`);
}
