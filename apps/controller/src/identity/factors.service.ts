import { Injectable } from '@nestjs/common';
import { type AuditEvent, auditEvent, by } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import { Broker } from '../platform/broker.service.js';
import type { PersonCaller } from '../platform/http/caller.js';
import type { Enrolled, FactorChange, NewPasskey, PasskeyRemoval, PasswordChange } from './factors.schema.js';
import { Passkeys } from './passkeys.service.js';
import { hashPassword } from './passwords.js';
import { type Factor, logsOf, Proofs } from './proofs.service.js';

/** Changes to a person's own factors. Each begins with a proof, so a session alone cannot make one. */
@Injectable()
export class Factors {
  constructor(
    private readonly db: Database,
    private readonly broker: Broker,
    private readonly proofs: Proofs,
    private readonly passkeys: Passkeys,
  ) {}

  async list(person: PersonCaller): Promise<Enrolled> {
    const passkeys = await this.passkeys.of(person);
    return {
      totp: (await this.proofs.secondFactors(person)).includes('totp'),
      passkeys: passkeys.map(({ id, name, created_at }) => ({
        id,
        name,
        created_at: created_at.toISOString(),
      })),
    };
  }

  async changePassword(person: PersonCaller, { password, new_password }: PasswordChange): Promise<void> {
    await this.proofs.require(person, 'password', { password });
    const password_hash = await hashPassword(new_password);
    const sessions = { deleteMany: { token_hash: { not: person.tokenHash } } };
    await this.db.change(async (tx, audit) => {
      await tx.person.update({
        where: { id: person.id },
        data: { password_hash, sessions, terminal_sign_ins: { deleteMany: {} } },
      });
      audit(...events(person, 'factor.enrolled', 'password'));
    });
  }

  async beginTotp(person: PersonCaller, proof: FactorChange): Promise<{ uri: string; secret: string }> {
    await this.#mayChange(person, 'totp', proof);
    return this.broker.post('/controller/totp/begin', { person_id: person.id, label: person.name });
  }

  confirmTotp(person: PersonCaller, code: string): Promise<void> {
    const body = { person_id: person.id, code, events: events(person, 'factor.enrolled', 'totp') };
    return this.proofs.guess(
      person,
      'totp',
      async () => (await this.broker.post('/controller/totp/confirm', body)).right,
    );
  }

  async removeTotp(person: PersonCaller, proof: FactorChange): Promise<void> {
    await this.#mayChange(person, 'totp', proof);
    await this.db.change(async (tx, audit) => {
      const { count } = await tx.totp.deleteMany({ where: { person_id: person.id } });
      if (count > 0) audit(...events(person, 'factor.removed', 'totp'));
    });
  }

  async beginPasskey(person: PersonCaller, proof: FactorChange): Promise<object> {
    await this.#mayChange(person, 'passkey', proof);
    return this.passkeys.beginEnrolment(person);
  }

  async enrolPasskey(person: PersonCaller, { name, credential }: NewPasskey): Promise<{ id: string }> {
    const data = { ...(await this.passkeys.verifyEnrolment(person, credential)), person_id: person.id, name };
    return this.db.change(async (tx, audit) => {
      const { count } = await tx.passkey.createMany({ data, skipDuplicates: true });
      if (count === 0) throw new Problem('already_exists', 'This passkey is enrolled already.');
      audit(...events(person, 'factor.enrolled', 'passkey'));
      return { id: data.id };
    });
  }

  async removePasskey(person: PersonCaller, { id, ...proof }: PasskeyRemoval): Promise<void> {
    await this.#mayChange(person, 'passkey', proof);
    await this.db.change(async (tx, audit) => {
      const { count } = await tx.passkey.deleteMany({ where: { person_id: person.id, id } });
      if (count === 0) throw new Problem('not_found', 'You have no such passkey.');
      audit(...events(person, 'factor.removed', 'passkey'));
    });
  }

  /** Takes the password and an existing factor of this kind. For a person's first of a kind, the other kind serves, if they have it. */
  async #mayChange(person: PersonCaller, factor: Factor, proof: FactorChange): Promise<void> {
    const enrolled = await this.proofs.secondFactors(person);
    await this.proofs.requireSelf(person, enrolled.includes(factor) ? [factor] : enrolled, proof);
  }
}

function events(
  person: PersonCaller,
  type: 'factor.enrolled' | 'factor.removed',
  factor: Factor,
): AuditEvent[] {
  return logsOf(person).map((log) => auditEvent(log, type, { ...by(person), factor }));
}
