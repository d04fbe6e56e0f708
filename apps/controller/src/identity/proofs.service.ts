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

const MOST_WRONG_TRIES = 5;

/** Each factor, with the member of a body that proves it. No other will do, so none can stand in for a stronger one. */
export const FACTORS = {
  password: { member: 'password', name: 'a password', wrong: 'The password is wrong.' },
  totp: { member: 'code', name: 'an authenticator app', wrong: 'The code is wrong, or was used already.' },
  passkey: { member: 'assertion', name: 'a passkey', wrong: 'The passkey was not accepted.' },
} as const;
export type Factor = keyof typeof FACTORS;

/** The factor that a kind of request takes, if any. */
export const factorOf = (kind: string): Factor | undefined =>
  (Object.keys(FACTORS) as Factor[]).find((factor) => kind === `auth:${factor}`);

export interface Proof {
  password?: string;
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

/** Checks that a person is who they say, by a password, a TOTP code or a passkey. */
@Injectable()
export class Proofs {
  constructor(
    private readonly db: Database,
    private readonly broker: Broker,
    private readonly guesses: Guesses,
    private readonly passkeys: Passkeys,
  ) {}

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
    if (factors.length === 0) return;
    const given = factors.find((factor) => proof[FACTORS[factor].member] !== undefined);
    if (given) return this.require(person, given, proof);
    const passkey_options = factors.includes('passkey') ? await this.challenge(person) : undefined;
    const names = factors.map((factor) => FACTORS[factor].name).join(' or ');
    throw new Problem('factor_required', `This also needs ${names}.`, { factors, passkey_options });
  }

  /** The factor of `needed`, or a stronger one. Where none is needed, one that is given must still be right. */
  async requireAtLeast(person: Prover, needed: Authorization, proof: Proof): Promise<void> {
    const passing = AUTHORIZATIONS.slice(AUTHORIZATIONS.indexOf(needed)).flatMap(
      (kind) => factorOf(kind) ?? [],
    );
    const given = passing.find((factor) => proof[FACTORS[factor].member] !== undefined);
    if (given) return this.require(person, given, proof);
    if (needed === 'approval') return;
    const held: Factor[] = ['password', ...(await this.secondFactors(person))];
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

  async #requireEnrolled(person: Actor, factor: Factor): Promise<void> {
    if (factor === 'password' || (await this.secondFactors(person)).includes(factor)) return;
    const detail = `This needs ${FACTORS[factor].name}, and you have none. Add one in your settings.`;
    throw new Problem('factor_not_enrolled', detail);
  }

  async #isRight(person: Actor, factor: Factor, proof: Proof, purpose?: Purpose): Promise<boolean> {
    const { password = '', code = '', assertion = {} } = proof;
    if (factor === 'passkey') return this.passkeys.isAsserted(person, nameOf(purpose), assertion);
    if (factor === 'totp')
      return (await this.broker.post('/controller/totp/check', { person_id: person.id, code })).right;
    const { password_hash } = await this.db.person.findUniqueOrThrow({ where: { id: person.id } });
    return isPassword(password, password_hash);
  }
}

const nameOf = (purpose?: Purpose): string =>
  purpose ? `operation ${purpose.id} ${purpose.attempt}` : 'account';
