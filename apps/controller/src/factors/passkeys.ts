import { Injectable } from '@nestjs/common';
import {
  type AuthenticationResponseJSON,
  type AuthenticatorTransportFuture,
  generateAuthenticationOptions,
  generateRegistrationOptions,
  type RegistrationResponseJSON,
  verifyAuthenticationResponse,
  verifyRegistrationResponse,
} from '@simplewebauthn/server';
import { Database, type Passkey } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import type { PersonCaller } from '../http/caller.js';
import { Settings } from '../settings.js';

const CHALLENGE_MS = 5 * 60_000;
const ENROLMENT = 'enrolment';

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

  async beginEnrolment(person: PersonCaller): Promise<object> {
    const options = await generateRegistrationOptions({
      rpName: 'Tokenward',
      rpID: this.#site.expectedRPID,
      userName: person.email,
      userID: new TextEncoder().encode(person.id),
      excludeCredentials: await this.#descriptors(person),
      authenticatorSelection: { residentKey: 'preferred', userVerification: 'required' },
    });
    return this.#remember(person, ENROLMENT, options);
  }

  async enrol(person: PersonCaller, name: string, credential: object): Promise<Passkey> {
    const expectedChallenge = await this.#take(person, ENROLMENT);
    const response = credential as RegistrationResponseJSON;
    const checked = expectedChallenge
      ? await verifyRegistrationResponse({ ...this.#site, expectedChallenge, response }).catch(
          () => undefined,
        )
      : undefined;
    if (!checked?.verified) throw new Problem('wrong_factor', 'The passkey was not accepted. Start again.');
    const { id, publicKey, counter, transports = [] } = checked.registrationInfo.credential;
    const [passkey] = await this.db.passkey.createManyAndReturn({
      data: { id, person_id: person.id, name, public_key: publicKey, counter, transports },
      skipDuplicates: true,
    });
    if (!passkey) throw new Problem('already_exists', 'This passkey is enrolled already.');
    return passkey;
  }

  async beginAssertion(person: PersonCaller, purpose: string): Promise<object> {
    const allowCredentials = await this.#descriptors(person);
    if (allowCredentials.length === 0)
      throw new Problem(
        'factor_not_enrolled',
        'This needs a passkey, and you have none. Add one in your settings.',
      );
    const options = await generateAuthenticationOptions({
      rpID: this.#site.expectedRPID,
      allowCredentials,
      userVerification: 'required',
    });
    return this.#remember(person, purpose, options);
  }

  async isAsserted(person: PersonCaller, purpose: string, assertion: object): Promise<boolean> {
    const response = assertion as AuthenticationResponseJSON;
    const expectedChallenge = await this.#take(person, purpose);
    const passkey = (await this.db.passkey.findMany({ where: { person_id: person.id } })).find(
      ({ id }) => id === response.id,
    );
    if (!expectedChallenge || !passkey) return false;
    const credential = { id: passkey.id, publicKey: passkey.public_key, counter: Number(passkey.counter) };
    const checked = await verifyAuthenticationResponse({
      ...this.#site,
      expectedChallenge,
      response,
      credential,
    }).catch(() => undefined);
    if (!checked?.verified) return false;
    await this.db.passkey.updateMany({
      where: { id: passkey.id },
      data: { counter: checked.authenticationInfo.newCounter },
    });
    return true;
  }

  async #descriptors(
    person: PersonCaller,
  ): Promise<{ id: string; transports: AuthenticatorTransportFuture[] }[]> {
    const passkeys = await this.db.passkey.findMany({ where: { person_id: person.id } });
    return passkeys.map(({ id, transports }) => ({
      id,
      transports: transports as AuthenticatorTransportFuture[],
    }));
  }

  async #remember<Options extends { challenge: string }>(
    { id: person_id }: PersonCaller,
    purpose: string,
    options: Options,
  ): Promise<Options> {
    const fresh = { challenge: options.challenge, expires_at: new Date(Date.now() + CHALLENGE_MS) };
    await this.db.challenge.upsert({
      where: { person_id_purpose: { person_id, purpose } },
      create: { person_id, purpose, ...fresh },
      update: fresh,
    });
    return options;
  }

  async #take(person: PersonCaller, purpose: string): Promise<string | undefined> {
    const [row] = await this.db.$queryRaw<{ challenge: string }[]>`
      DELETE FROM challenges WHERE person_id = ${person.id}::uuid AND purpose = ${purpose} AND expires_at > ${new Date()}
      RETURNING challenge`;
    return row?.challenge;
  }
}
