import { rmSync } from 'node:fs';
import { ask, confirm, hasPerson } from '../ask.js';
import { Exit, tell, warn } from '../terminal.js';
import { connectTo, dataOf, hasCode } from './api.js';
import { type ClientOptions, currentLogin, loginFile, signedIn } from './login.js';
import { report, reveal, show } from './output.js';
import { asPerson, type ChangeOptions, proving, readSecret } from './person.js';
import { readPassword, signIn, signInByBrowser } from './sign-in.js';

const LOGOUT_MS = 10_000;

type SignInOptions = ChangeOptions & { email?: string };

export async function logout(options: ClientOptions): Promise<void> {
  const { url, token } = currentLogin();
  if (!token) return report(options, { url, ended: false }, `You are not signed in to ${url}.`);
  const isStored = !process.env.TOKENWARD_TOKEN;
  if (isStored) rmSync(loginFile(), { force: true });
  try {
    await connectTo(url, token).DELETE('/v1/sessions/current', { signal: AbortSignal.timeout(LOGOUT_MS) });
  } catch (error) {
    if (!hasCode(error, 'unauthenticated')) {
      if (!isStored) throw error;
      warn(`The token was not ended, so any copy of it works until it expires. ${(error as Error).message}`);
      return report(options, { url, ended: false }, 'It is forgotten here.');
    }
  }
  report(options, { url, ended: true }, `Signed out of ${url}.`);
}

/** For a script with several changes to make. The token is printed, and never stored. */
export async function openSession(options: SignInOptions & { browser?: boolean }): Promise<void> {
  const { url } = currentLogin();
  const withPassword = async (): Promise<string> => {
    const me = async () => dataOf(signedIn(options).api.GET('/v1/me'));
    const { email, sso } = options.email ? { email: options.email, sso: false } : await me();
    if (sso) throw new Exit(1, `${email} uses single sign-on. Add --browser.`);
    return signIn(url, { email, password: await readPassword(email, url, options), code: options.code });
  };
  const token = await (options.browser ? signInByBrowser(url, false) : withPassword());
  reveal(
    options,
    { token },
    'This token can do all that you can. Keep it from agents, and end it with `tokenward logout`.',
    token,
  );
}

export async function join(link: string, options: SignInOptions & { email: string }): Promise<void> {
  const token = URL.parse(link)?.hash.slice(1);
  if (!token) throw new Exit(2, 'Give the whole link of the invitation, in quotes.');
  const { url } = currentLogin(link);
  const { email, code } = options;
  await connectTo(url).POST('/v1/invitations/check', { body: { token } });
  const body = { token, email, code, password: await readPassword(email, url, options) };
  const { token: session, workspace } = await dataOf(
    connectTo(url).POST('/v1/invitations/acceptance', { body }),
  );
  await connectTo(url, session).DELETE('/v1/sessions/current');
  report(
    options,
    { url, email, workspace },
    `Joined ${workspace}. Next: tokenward login --url ${url} --workspace ${workspace}`,
  );
}

export async function showAccount(options: ClientOptions): Promise<void> {
  const { api } = signedIn(options);
  const [me, factors] = await Promise.all([dataOf(api.GET('/v1/me')), dataOf(api.GET('/v1/me/factors'))]);
  show(
    options,
    { ...me, factors },
    {
      Email: me.email,
      Server: `${api.url} (${me.version})`,
      Token: me.stored ? 'stored' : 'a session',
      Operator: me.operator,
      Workspaces: me.workspaces.map(({ id, role }) => `${id} (${role})`),
      'Single sign-on': me.sso,
      'Authenticator app': factors.totp,
      Passkeys: factors.passkeys.map(({ name }) => name),
    },
  );
}

export async function changePassword(options: ChangeOptions): Promise<void> {
  const { secret: new_password, proof } = await readSecret('The new password', options);
  if (hasPerson() && (await ask.hidden('The new password, again')) !== new_password)
    throw new Exit(1, 'The two differ, so nothing was changed.');
  await asPerson(proof, async (api, _, prover) =>
    api.PUT('/v1/me/password', { body: { password: await prover.password(), new_password } }),
  );
  report(
    options,
    { changed: true },
    'Changed. Your other sessions and stored tokens have ended, so log in again.',
  );
}

export function addAuthenticator(options: ChangeOptions): Promise<void> {
  return asPerson(options, async (api, _, prover) => {
    const begun = await proving(prover, (body) => dataOf(api.POST('/v1/me/totp', { body })));
    reveal(options, begun, 'Enter this key in your authenticator app:', begun.secret);
    if (!hasPerson()) return tell('Then finish with `tokenward account confirm-authenticator CODE`.');
    await api.POST('/v1/me/totp/confirmation', { body: { code: await ask.text('Its first code') } });
    tell('The app is added.');
  });
}

export async function confirmAuthenticator(code: string, options: ChangeOptions): Promise<void> {
  await asPerson(options, (api) => api.POST('/v1/me/totp/confirmation', { body: { code } }));
  report(options, { totp: true }, 'The app is added.');
}

export async function signOutOthers(options: ChangeOptions): Promise<void> {
  await asPerson(options, (api) => api.DELETE('/v1/sessions/others'));
  report(options, { ended: true }, 'Your other sessions have ended.');
}

export async function removeAuthenticator(options: ChangeOptions): Promise<void> {
  await confirm('Remove your authenticator app?', options);
  await asPerson(options, (api, _, prover) =>
    proving(prover, (body) => api.POST('/v1/me/totp/removal', { body })),
  );
  report(options, { totp: false }, 'The app is removed.');
}
