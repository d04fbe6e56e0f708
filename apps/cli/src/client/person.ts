import { ask, hasPerson } from '../ask.js';
import { readStdin } from '../stdin.js';
import { Exit, inert } from '../terminal.js';
import { type Api, dataOf, hasCode } from './api.js';
import { type ClientOptions, signedIn } from './login.js';
import { inPerson, type ProofOptions, readPassword } from './sign-in.js';

export type ChangeOptions = ClientOptions & ProofOptions & { yes?: boolean };

/** The factors that a request may need on top of its session. Each is asked for only when it is wanted. */
export interface Prover {
  password(): Promise<string>;
  code(): Promise<string>;
}

/** A proof that only a browser can give. */
export class OnlyInConsole extends Exit {
  constructor(needed: string) {
    super(1, `This needs ${needed}, which a terminal cannot give. Use the console.`);
  }
}

/** Runs a step in a session: the one in TOKENWARD_TOKEN, or else one that is opened for this step alone. */
export async function inSession<T>(
  api: Api,
  options: ProofOptions,
  step: (present: Api, prover: Prover) => Promise<T>,
): Promise<T> {
  const { email, stored, sso } = await dataOf(api.GET('/v1/me'));
  const proverOf = (proof: ProofOptions): Prover => ({
    async password() {
      if (sso) throw new OnlyInConsole('a fresh sign-in or a passkey');
      return (proof.password ??= await readPassword(email, api.url, proof));
    },
    async code() {
      if (proof.code !== undefined) return proof.code;
      if (hasPerson()) return ask.text('The next code from your authenticator app, as each works once');
      const first = stored ? 'Put a token from `tokenward session` in TOKENWARD_TOKEN, and add' : 'Add';
      throw new Exit(1, `This needs a code of its own from your authenticator app. ${first} --code.`);
    },
  });
  // Signing in uses up the code that was given.
  return stored
    ? inPerson(api, options, (present, password) => step(present, proverOf({ password })))
    : step(api, proverOf({ ...options }));
}

export function asPerson<T>(
  options: ClientOptions & ProofOptions,
  step: (present: Api, path: { workspace: string }, prover: Prover) => Promise<T>,
): Promise<T> {
  const { api, path } = signedIn(options);
  return inSession(api, options, (present, prover) => step(present, path, prover));
}

/** Sends a request, and sends it again with each factor that the server asks for. */
export async function proving<T>(
  prover: Prover,
  send: (proof: { password?: string; code?: string }) => Promise<T>,
  proof: { password?: string; code?: string } = {},
): Promise<T> {
  try {
    return await send(proof);
  } catch (error) {
    if (!hasCode(error, 'factor_required')) throw error;
    const factors = error.problem.factors as string[];
    if (factors.includes('password') && proof.password === undefined)
      return proving(prover, send, { ...proof, password: await prover.password() });
    if (factors.includes('totp') && proof.code === undefined)
      return proving(prover, send, { ...proof, code: await prover.code() });
    throw new OnlyInConsole(factors.includes('sign_in') ? 'a fresh sign-in or a passkey' : 'a passkey');
  }
}

/** Never from an argument, which other users can see. With --password-stdin, the password is the first line. */
export async function readSecret<Options extends ProofOptions>(
  label: string,
  options: Options,
): Promise<{ secret: string; proof: Options }> {
  if (hasPerson()) return { secret: await ask.hidden(inert(label)), proof: options };
  const wanted = options.passwordStdin ? `your password, and on the next line “${label}”,` : `“${label}”`;
  const piped = await readStdin(wanted);
  const [password, ...rest] = piped.split(/\r?\n/);
  const secret = (options.passwordStdin ? rest.join('\n') : piped).replace(/\r?\n$/, '');
  if (!secret.trim()) throw new Exit(2, `Give ${wanted} on stdin.`);
  return { secret, proof: options.passwordStdin ? { ...options, password } : options };
}
