import { Body, Controller } from '@nestjs/common';
import { auditEvent } from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { closed } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import Type, { type Static } from 'typebox';
import { AuditLog } from '../audit/audit-log.js';
import { From, type PersonCaller } from '../http/caller.js';
import { Route } from '../http/route.js';
import { AnyObject, Label } from '../http/shapes.js';
import { Broker } from '../integrations/broker.js';
import { hashPassword } from '../people/passwords.js';
import { NewPassword, Password } from '../people/people.api.js';
import { Factors } from './factors.js';
import { Passkeys } from './passkeys.js';

const WithPassword = closed({ password: Password });
const PasswordChange = closed({ password: Password, new_password: NewPassword });
const FirstCode = closed({ code: Type.String({ maxLength: 16 }) });
const NewPasskey = closed({ name: Label, credential: AnyObject });
const PasskeyRemoval = closed({
  password: Password,
  id: Type.String({ maxLength: 1400, pattern: '^[\\w-]+$' }),
});
const Enrolled = Type.Object({
  totp: Type.Boolean(),
  passkeys: Type.Array(Type.Object({ id: Type.String(), name: Type.String(), created_at: Type.String() })),
});

/** A person's own factors. Every change begins with their password, so a session alone cannot add one. */
@Controller()
export class FactorsController {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly broker: Broker,
    private readonly factors: Factors,
    private readonly passkeys: Passkeys,
  ) {}

  @Route('GET', '/v1/me/factors', { who: 'person', summary: 'List your factors', reply: Enrolled })
  async list(@From() person: PersonCaller): Promise<Static<typeof Enrolled>> {
    const passkeys = await this.db.passkey.findMany({
      where: { person_id: person.id },
      orderBy: { created_at: 'asc' },
    });
    return {
      totp: (await this.factors.enrolled(person.id)).totp,
      passkeys: passkeys.map(({ id, name, created_at }) => ({
        id,
        name,
        created_at: created_at.toISOString(),
      })),
    };
  }

  @Route('PUT', '/v1/me/password', {
    who: 'present',
    summary: 'Change your password, which ends your other sessions',
    body: PasswordChange,
    status: 204,
  })
  async changePassword(
    @From() person: PersonCaller,
    @Body() { password, new_password }: Static<typeof PasswordChange>,
  ): Promise<void> {
    await this.factors.prove(person, { password });
    const sessions = { deleteMany: { token_hash: { not: person.tokenHash } } };
    await this.db.person.update({
      where: { id: person.id },
      data: { password_hash: await hashPassword(new_password), sessions },
    });
    await this.record(person, 'factor.enrolled', 'password');
  }

  @Route('POST', '/v1/me/totp', {
    who: 'present',
    summary: 'Begin enrolling an authenticator app',
    body: WithPassword,
    status: 201,
    reply: Type.Object({ uri: Type.String(), secret: Type.String() }),
  })
  async beginTotp(
    @From() person: PersonCaller,
    @Body() proof: Static<typeof WithPassword>,
  ): Promise<{ uri: string; secret: string }> {
    await this.factors.prove(person, proof);
    return this.broker.post('/controller/totp/begin', { person_id: person.id, label: person.email });
  }

  @Route('POST', '/v1/me/totp/confirmation', {
    who: 'present',
    summary: 'Finish enrolling it, with a first code',
    body: FirstCode,
    status: 204,
  })
  async confirmTotp(@From() person: PersonCaller, @Body() { code }: Static<typeof FirstCode>): Promise<void> {
    await this.factors.confirmTotp(person, code);
    await this.record(person, 'factor.enrolled', 'totp');
  }

  @Route('POST', '/v1/me/totp/removal', {
    who: 'present',
    summary: 'Remove your authenticator app',
    body: WithPassword,
    status: 204,
  })
  async removeTotp(@From() person: PersonCaller, @Body() proof: Static<typeof WithPassword>): Promise<void> {
    await this.factors.prove(person, proof);
    const { count } = await this.db.totp.deleteMany({ where: { person_id: person.id } });
    if (count > 0) await this.record(person, 'factor.removed', 'totp');
  }

  @Route('POST', '/v1/me/passkeys/challenge', {
    who: 'present',
    summary: 'Get the WebAuthn options for a new passkey',
    body: WithPassword,
    reply: AnyObject,
  })
  async beginPasskey(
    @From() person: PersonCaller,
    @Body() proof: Static<typeof WithPassword>,
  ): Promise<object> {
    await this.factors.prove(person, proof);
    return this.passkeys.beginEnrolment(person);
  }

  @Route('POST', '/v1/me/passkeys', {
    who: 'present',
    summary: 'Enrol a passkey',
    body: NewPasskey,
    status: 201,
    reply: Type.Object({ id: Type.String() }),
  })
  async enrolPasskey(
    @From() person: PersonCaller,
    @Body() { name, credential }: Static<typeof NewPasskey>,
  ): Promise<{ id: string }> {
    const { id } = await this.passkeys.enrol(person, name, credential);
    await this.record(person, 'factor.enrolled', 'passkey');
    return { id };
  }

  @Route('POST', '/v1/me/passkeys/removal', {
    who: 'present',
    summary: 'Remove a passkey',
    body: PasskeyRemoval,
    status: 204,
  })
  async removePasskey(
    @From() person: PersonCaller,
    @Body() { password, id }: Static<typeof PasskeyRemoval>,
  ): Promise<void> {
    await this.factors.prove(person, { password });
    const { count } = await this.db.passkey.deleteMany({ where: { person_id: person.id, id } });
    if (count === 0) throw new Problem('not_found', 'You have no such passkey.');
    await this.record(person, 'factor.removed', 'passkey');
  }

  private record(
    person: PersonCaller,
    type: 'factor.enrolled' | 'factor.removed',
    factor: string,
  ): Promise<void> {
    return this.audit.append(
      [...person.roles.keys()].map((workspace) => auditEvent(workspace, type, { actor: person.id, factor })),
    );
  }
}
