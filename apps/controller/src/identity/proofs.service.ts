import { Injectable } from '@nestjs/common';
import {
  type Actor,
  auditEvent,
  type Authorization,
  AUTHORIZATIONS,
  by,
  INSTALLATION_LOG,
} from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import { Broker } from '../platform/broker.service.js';
import type { PersonCaller } from '../platform/http/caller.js';
import { Guesses } from './guesses.service.js';
import { Passkeys } from './passkeys.service.js';
import { isPassword } from './passwords.js';
import { SsoFlows } from './sso-flows.service.js';
import type { Flow } from './sso.schema.js';

const MOST_WRONG_TRIES = 5;

/** Each factor, with the member of a body that proves it. No other will do, so none can stand in for a stronger one. */
export const FACTORS = {
  password: { member: 'password', name: 'a password', wrong: 'The password is wrong.' },
  sign_in: {
    member: 'sign_in',
    name: 'a fresh sign-in',
    wrong: 'That sign-in has expired, was used already, or was for something else.',
  },
  totp: { member: 'code', name: 'an authenticator app', wrong: 'The code is wrong, or was used already.' },
  passkey: { member: 'assertion', name: 'a passkey', wrong: 'The passkey was not accepted.' },
} as const;
export type Factor = keyof typeof FACTORS;

/** A person has a password, or signs in through the OpenID provider; never both. */
export type FirstFactor = 'password' | 'sign_in';

/** The factor that a kind of request takes, if any, from a person with this first factor. */
export const factorOf = (kind: string, first: FirstFactor): Factor | undefined =>
  kind === 'auth:password'
    ? first
    : (['totp', 'passkey'] as const).find((factor) => kind === `auth:${factor}`);

export const noPassword = (): Problem =>
  new Problem(
    'no_password',
    'You sign in through your company, and have no password here. In the console, a fresh sign-in or a passkey stands for it.',
  );

export interface Proof {
  password?: string;
  sign_in?: string;
  code?: string;
  assertion?: object;
}

type Prover = Actor & Partial<Pick<PersonCaller, 'roles'>>;

/** The request that a proof answers. Without one, it is for the person's own account. */
export interface Purpose {
  workspace_id: string;
  id: string;
  attempt: number;
}

/** The audit logs that hear of what happens to a person's account. */
export const logsOf = ({ roles }: Prover): string[] => [INSTALLATION_LOG, ...(roles?.keys() ?? [])];

/** Checks that a person is who they say, by a password, a fresh sign-in, a TOTP code or a passkey. */
@Injectable()
export class Proofs {
  constructor(
    private readonly db: Database,
    private readonly broker: Broker,
    private readonly guesses: Guesses,
    private readonly passkeys: Passkeys,
    private readonly flows: SsoFlows,
  ) {}

  async firstFactor({ id }: Actor): Promise<FirstFactor> {
    const { sso_subject } = await this.db.person.findUniqueOrThrow({ where: { id } });
    return sso_subject === null ? 'password' : 'sign_in';
  }

  async secondFactors(person: Actor): Promise<Factor[]> {
    const totps = await this.db.totp.count({ where: { person_id: person.id, sealed_secret: { not: null } } });
    const counts = { totp: totps, passkey: (await this.passkeys.of(person)).length };
    return (['totp', 'passkey'] as const).filter((factor) => counts[factor] > 0);
  }

  async require(person: Prover, factor: Factor, proof: Proof, purpose?: Purpose): Promise<void> {
    await this.#requireEnrolled(person, factor);
    await this.guess(person, factor, () => this.#isRight(person, factor, proof, purpose), purpose);
  }

  /** One of `factors`, if there are any. Without one, the refusal says which will do. */
  async requireAny(person: Prover, factors: Factor[], proof: Proof): Promise<void> {
    if (factors.length > 0) await this.require(person, await this.#given(person, factors, proof), proof);
  }

  /** For a change to the account: the password or what stands for it, and one of `second`, if there are any. */
  async requireSelf(person: Prover, second: Factor[], proof: Proof): Promise<void> {
    if ((await this.firstFactor(person)) === 'password') {
      await this.requireAny(person, ['password'], proof);
      return this.requireAny(person, second, proof);
    }
    if (proof.password !== undefined) throw noPassword();
    if (second.includes('passkey')) return this.requireAny(person, ['passkey'], proof);
    const hasPasskey = (await this.secondFactors(person)).includes('passkey');
    const first = await this.#given(person, hasPasskey ? ['sign_in', 'passkey'] : ['sign_in'], proof);
    // The first proof works only once, so it is checked last: a missing or mistyped code must not use it up.
    await this.requireAny(person, second, proof);
    await this.require(person, first, proof);
  }

  /** The factor of `needed`, or a stronger one. Where none is needed, one that is given must still be right. */
  async requireAtLeast(person: Prover, needed: Authorization, proof: Proof): Promise<void> {
    const first = await this.firstFactor(person);
    if (first === 'sign_in' && proof.password !== undefined) throw noPassword();
    const passing = AUTHORIZATIONS.slice(AUTHORIZATIONS.indexOf(needed)).flatMap(
      (kind) => factorOf(kind, first) ?? [],
    );
    const given = passing.find((factor) => proof[FACTORS[factor].member] !== undefined);
    if (given) return this.require(person, given, proof);
    if (needed === 'approval') return;
    const held: Factor[] = [first, ...(await this.secondFactors(person))];
    const usable = passing.filter((factor) => held.includes(factor));
    return usable.length > 0
      ? this.requireAny(person, usable, proof)
      : this.#requireEnrolled(person, passing[0] ?? 'passkey');
  }

  /** The options for the browser's passkey prompt, good once and for this purpose alone. */
  async challenge(person: Actor, purpose?: Purpose): Promise<object> {
    await this.#requireEnrolled(person, 'passkey');
    return this.passkeys.beginAssertion(person, nameOf(purpose));
  }

  /** Begins a fresh sign-in, good once and for this purpose alone. */
  async beginSignIn(person: Actor, purpose?: Purpose): Promise<Flow> {
    await this.#requireEnrolled(person, 'sign_in');
    return this.flows.beginFor(person, nameOf(purpose));
  }

  /** A wrong guess is counted, audited and thrown. */
  async guess(
    person: Prover,
    factor: Factor,
    isRight: () => Promise<boolean>,
    purpose?: Purpose,
  ): Promise<void> {
    if (await this.guesses.limited({ [`${factor} ${person.id}`]: MOST_WRONG_TRIES }, isRight)) return;
    const logs = purpose ? [purpose.workspace_id] : logsOf(person);
    await this.db.record(
      ...logs.map((log) => auditEvent(log, 'factor.refused', { ...by(person), factor }, purpose?.id)),
    );
    throw new Problem('wrong_factor', FACTORS[factor].wrong);
  }

  async #given(person: Actor, factors: Factor[], proof: Proof): Promise<Factor> {
    const given = factors.find((factor) => proof[FACTORS[factor].member] !== undefined);
    if (given) return given;
    const passkey_options = factors.includes('passkey') ? await this.challenge(person) : undefined;
    const names = factors.map((factor) => FACTORS[factor].name).join(' or ');
    throw new Problem('factor_required', `This also needs ${names}.`, { factors, passkey_options });
  }

  async #requireEnrolled(person: Actor, factor: Factor): Promise<void> {
    if (factor === 'password' || factor === 'sign_in') {
      if (factor === (await this.firstFactor(person))) return;
      throw factor === 'password'
        ? noPassword()
        : new Problem('factor_not_enrolled', 'You do not use single sign-on. Give your password.');
    }
    if ((await this.secondFactors(person)).includes(factor)) return;
    const detail = `This needs ${FACTORS[factor].name}, and you have none. Add one in your settings.`;
    throw new Problem('factor_not_enrolled', detail);
  }

  async #isRight(person: Actor, factor: Factor, proof: Proof, purpose?: Purpose): Promise<boolean> {
    const { password = '', sign_in = '', code = '', assertion = {} } = proof;
    if (factor === 'sign_in') return this.flows.spend(sign_in, person, nameOf(purpose));
    if (factor === 'passkey') return this.passkeys.isAsserted(person, nameOf(purpose), assertion);
    if (factor === 'totp')
      return (await this.broker.post('/controller/totp/check', { person_id: person.id, code })).right;
    const { password_hash } = await this.db.person.findUniqueOrThrow({ where: { id: person.id } });
    return isPassword(password, password_hash ?? undefined);
  }
}

const nameOf = (purpose?: Purpose): string =>
  purpose ? `operation ${purpose.id} ${purpose.attempt}` : 'account';
