import { setTimeout as sleep } from 'node:timers/promises';
import type { SignIn } from '@tokenward/api';
import { ask, hasPerson } from '../ask.js';
import { readStdin } from '../stdin.js';
import { Exit, inert, inProgress, style, tell } from '../terminal.js';
import { type Api, connectTo, dataOf, hasCode } from './api.js';

const POLL_MS = 1_000;

export interface ProofOptions {
  passwordStdin?: boolean;
  /** If it has been read from stdin already. */
  password?: string;
  code?: string;
}

/** The person's only second factor is a passkey, which a terminal cannot use. */
export class NeedsBrowser extends Exit {
  constructor() {
    super(
      1,
      'Your account needs a passkey, which a terminal cannot use. Use the console, or add an authenticator app there. To log in, add --browser.',
    );
  }
}

export async function readPassword(
  email: string,
  url: string,
  { passwordStdin, password }: ProofOptions,
): Promise<string> {
  if (password !== undefined) return password;
  if (passwordStdin) return (await readStdin('your password')).replace(/\r?\n$/, '');
  if (hasPerson()) return ask.hidden(`Password for ${email} at ${url}`);
  throw new Exit(1, `This needs the password of ${email}. Run it at a terminal, or add --password-stdin.`);
}

/** Gives a session's token, asking for a code if the account has an authenticator app. */
export async function signIn(url: string, body: SignIn): Promise<string> {
  try {
    return (await dataOf(connectTo(url).POST('/v1/sessions', { body }))).token;
  } catch (error) {
    if (!hasCode(error, 'factor_required')) throw error;
    if (!(error.problem.factors as string[]).includes('totp')) throw new NeedsBrowser();
    if (!hasPerson()) throw new Exit(1, 'This also needs a code from your authenticator app. Add --code.');
    return signIn(url, { ...body, code: await ask.text('The code from your authenticator app') });
  }
}

/** Gives a token once the person has confirmed it in the console. The server gives up after five minutes. */
export async function signInByBrowser(url: string, stored: boolean): Promise<string> {
  const api = connectTo(url);
  const { secret, ...shown } = await dataOf(api.POST('/v1/terminal-sign-ins', { body: { stored } }));
  tell(`Open ${inert(shown.url)} and type this code: ${style.bold(inert(shown.user_code))}`);
  const confirmed = async (): Promise<string> => {
    for (;;) {
      await sleep(POLL_MS);
      const { session } = await dataOf(api.POST('/v1/terminal-sign-ins/collection', { body: { secret } }));
      if (session) return session.token;
    }
  };
  return inProgress('Waiting', confirmed());
}

/**
 * Runs a step that the stored token may not take, in a session that is opened with the password and then closed.
 * Someone who uses single sign-on opens it in the browser, and their `password` is empty.
 */
export async function inPerson<T>(
  api: Api,
  options: ProofOptions,
  step: (present: Api, password: string) => Promise<T>,
): Promise<T> {
  const { email, sso } = await dataOf(api.GET('/v1/me'));
  if (sso && !hasPerson())
    throw new Exit(
      1,
      `This needs ${inert(email)} to confirm in a browser. Run it at a terminal, or put a token from \`tokenward session --browser\` in TOKENWARD_TOKEN.`,
    );
  const password = sso ? '' : await readPassword(email, api.url, options);
  const token = await (sso
    ? signInByBrowser(api.url, false)
    : signIn(api.url, { email, password, code: options.code }));
  const present = connectTo(api.url, token);
  try {
    return await step(present, password);
  } finally {
    await present.DELETE('/v1/sessions/current');
  }
}
