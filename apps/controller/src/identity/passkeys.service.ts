import { Injectable } from '@nestjs/common';
import type * as webauthn from '@simplewebauthn/server';
import type { Actor } from '@tokenward/contracts';
import { Database, type Passkey } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import { Settings } from '../platform/settings.js';

const CHALLENGE_MS = 5 * 60_000;
const ENROLMENT = 'enrolment';

/** Large, and many installations have no passkey. */
const library = (): Promise<typeof webauthn> => import('@simplewebauthn/server');

/** The WebAuthn ceremonies. Each needs user verification, and a challenge that is good once and for one purpose. */
@Injectable()
export class Passkeys {
  readonly #site: { expectedOrigin: string; expectedRPID: string };

  constructor(
    settings: Settings,
    private readonly db: Database,
  ) {
    this.#site = { expectedOrigin: settings.publicUrl, expectedRPID: new URL(settings.publicUrl).hostname };
  }

  of(person: Actor): Promise<Passkey[]> {
    return this.db.passkey.findMany({ where: { person_id: person.id }, orderBy: { created_at: 'asc' } });
  }

  async beginEnrolment(person: Actor): Promise<object> {
    const { generateRegistrationOptions } = await library();
    const options = await generateRegistrationOptions({
      rpName: 'Tokenward',
      rpID: this.#site.expectedRPID,
      userName: person.name,
      userID: new TextEncoder().encode(person.id),
      excludeCredentials: (await this.of(person)).map(descriptorOf),
      authenticatorSelection: { residentKey: 'preferred', userVerification: 'required' },
    });
    return this.#remember(person, ENROLMENT, options);
  }

  async verifyEnrolment(person: Actor, credential: object) {
    const response = credential as webauthn.RegistrationResponseJSON;
    const expected = { ...this.#site, expectedChallenge: await this.#take(person, ENROLMENT), response };
    const { verifyRegistrationResponse } = await library();
    const checked = await verifyRegistrationResponse(expected).catch(() => undefined);
    if (!checked?.verified) throw new Problem('wrong_factor', 'The passkey was not accepted. Start again.');
    const { id, publicKey, counter, transports = [] } = checked.registrationInfo.credential;
    return { id, public_key: publicKey, counter, transports };
  }

  async beginAssertion(person: Actor, purpose: string): Promise<object> {
    const { generateAuthenticationOptions } = await library();
    const options = await generateAuthenticationOptions({
      rpID: this.#site.expectedRPID,
      allowCredentials: (await this.of(person)).map(descriptorOf),
      userVerification: 'required',
    });
    return this.#remember(person, purpose, options);
  }

  async isAsserted(person: Actor, purpose: string, assertion: object): Promise<boolean> {
    const response = assertion as webauthn.AuthenticationResponseJSON;
    const expected = { ...this.#site, expectedChallenge: await this.#take(person, purpose), response };
    const passkey = (await this.of(person)).find(({ id }) => id === response.id);
    if (!passkey) return false;
    const credential = { id: passkey.id, publicKey: passkey.public_key, counter: Number(passkey.counter) };
    const { verifyAuthenticationResponse } = await library();
    const checked = await verifyAuthenticationResponse({ ...expected, credential }).catch(() => undefined);
    if (!checked?.verified) return false;
    const data = { counter: checked.authenticationInfo.newCounter };
    await this.db.passkey.updateMany({ where: { id: passkey.id }, data });
    return true;
  }

  async #remember(
    { id: person_id }: Actor,
    purpose: string,
    options: { challenge: string },
  ): Promise<object> {
    const row = {
      person_id,
      purpose,
      challenge: options.challenge,
      expires_at: new Date(Date.now() + CHALLENGE_MS),
    };
    await this.db.challenge.upsert({
      where: { person_id_purpose: { person_id, purpose } },
      create: row,
      update: row,
    });
    return options;
  }

  /** Uses up the challenge, and gives a test for it. With no challenge, nothing passes. */
  async #take(person: Actor, purpose: string): Promise<(given: string) => boolean> {
    const rows = await this.db.$queryRaw<{ challenge: string }[]>`
      DELETE FROM challenges WHERE person_id = ${person.id}::uuid AND purpose = ${purpose} AND expires_at > ${new Date()}
      RETURNING challenge`;
    return (given) => rows.some(({ challenge }) => challenge === given);
  }
}

function descriptorOf({ id, transports }: Passkey) {
  return { id, transports: transports as webauthn.AuthenticatorTransportFuture[] };
}
