import { Injectable } from '@nestjs/common';
import { auditEvent } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import { AuditLog } from '../audit/audit-log.js';
import type { PersonCaller } from '../http/caller.js';
import { Broker } from '../integrations/broker.js';
import { Guesses } from '../people/guesses.js';
import { isPassword } from '../people/passwords.js';
import { Passkeys } from './passkeys.js';

const MOST_WRONG_TRIES = 5;

export interface Proof {
  password?: string;
  code?: string;
  assertion?: Record<string, unknown>;
}

/** The request that a proof is for. */
export interface Purpose {
  workspace_id: string;
  operation_id: string;
  attempt: number;
}

/** Checks that a person is who their session says, by a password, a TOTP code or a passkey. */
@Injectable()
export class Factors {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly broker: Broker,
    private readonly guesses: Guesses,
    private readonly passkeys: Passkeys,
  ) {}

  /** Throws unless the one factor in `proof` is right. With no `purpose`, it guards a change to the person's own account. */
  async prove(person: PersonCaller, proof: Proof, purpose?: Purpose): Promise<void> {
    const factor = proof.assertion ? 'passkey' : proof.code === undefined ? 'password' : 'totp';
    const enrolled = await this.enrolled(person.id);
    if (!enrolled[factor])
      throw new Problem(
        'factor_not_enrolled',
        `This needs ${NAMES[factor]}, and you have none. Add one in your settings.`,
      );

    await this.guess(person, factor, () => this.isRight(person, proof, purpose), purpose);
  }

  /** Finishes enrolling an authenticator app. */
  confirmTotp(person: PersonCaller, code: string): Promise<void> {
    return this.guess(person, 'totp', () => this.isCode(person, code, true));
  }

  challenge(person: PersonCaller, purpose: Purpose): Promise<object> {
    return this.passkeys.beginAssertion(person, nameOf(purpose));
  }

  async enrolled(person_id: string): Promise<{ password: true; totp: boolean; passkey: boolean }> {
    const totps = await this.db.totp.count({ where: { person_id, sealed_secret: { not: null } } });
    return {
      password: true,
      totp: totps > 0,
      passkey: (await this.db.passkey.count({ where: { person_id } })) > 0,
    };
  }

  /** A wrong guess is counted, audited and thrown. */
  private async guess(
    person: PersonCaller,
    factor: keyof typeof WRONG,
    isRight: () => Promise<boolean>,
    purpose?: Purpose,
  ): Promise<void> {
    if (await this.guesses.limited({ [`${factor} ${person.id}`]: MOST_WRONG_TRIES }, isRight)) return;
    const workspaces = purpose ? [purpose.workspace_id] : [...person.roles.keys()];
    await this.audit.append(
      workspaces.map((id) =>
        auditEvent(id, 'factor.refused', { actor: person.id, factor }, purpose?.operation_id),
      ),
    );
    throw new Problem('wrong_factor', WRONG[factor]);
  }

  private async isCode({ id: person_id }: PersonCaller, code: string, pending: boolean): Promise<boolean> {
    return (await this.broker.post('/controller/totp/check', { person_id, code, pending })).right;
  }

  private async isRight(
    person: PersonCaller,
    { password = '', code, assertion }: Proof,
    purpose?: Purpose,
  ): Promise<boolean> {
    if (assertion)
      return purpose !== undefined && this.passkeys.isAsserted(person, nameOf(purpose), assertion);
    if (code !== undefined) return this.isCode(person, code, false);
    return isPassword(
      password,
      (await this.db.person.findUniqueOrThrow({ where: { id: person.id } })).password_hash,
    );
  }
}

const NAMES = { password: 'a password', totp: 'an authenticator app', passkey: 'a passkey' };
const WRONG = {
  password: 'The password is wrong.',
  totp: 'The code is wrong, or was used already.',
  passkey: 'The passkey was not accepted.',
};

const nameOf = ({ operation_id, attempt }: Purpose): string => `operation ${operation_id} ${attempt}`;
