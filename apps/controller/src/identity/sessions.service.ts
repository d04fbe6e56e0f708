import { Injectable } from '@nestjs/common';
import { auditEvent, by, INSTALLATION_LOG } from '@tokenward/contracts';
import { Database, type Person } from '@tokenward/database';
import { sha256 } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import pLimit from 'p-limit';
import type { PersonCaller } from '../platform/http/caller.js';
import { Guesses } from './guesses.service.js';
import { isPassword } from './passwords.js';
import type { Session, SignIn } from './people.schema.js';
import { Proofs } from './proofs.service.js';
import { newToken } from './tokens.js';

const DAY_MS = 86_400_000;
const LIFETIME_MS = { session: 7 * DAY_MS, stored: 90 * DAY_MS, device: 365 * DAY_MS };
/** Shorter, since nobody tells us when the provider disables someone. */
const SSO_LIFETIME_MS = { ...LIFETIME_MS, session: DAY_MS / 2, stored: 7 * DAY_MS };
const MOST_WAITING = 50;

interface Terms extends Pick<SignIn, 'stored' | 'device'> {
  method?: 'password' | 'sso' | 'terminal';
  /** In place of the usual lifetime. */
  expires_at?: Date;
}

export const personActor = ({ id, email }: Person) => ({ id, name: email });

@Injectable()
export class Sessions {
  /** Sign-ins from unknown browsers take turns, so that a flood of them slows nothing else. */
  readonly #strangers = pLimit(1);

  constructor(
    private readonly db: Database,
    private readonly guesses: Guesses,
    private readonly proofs: Proofs,
  ) {}

  /** The person with this email and password, who must also give a second factor if they have one. */
  async authenticate(signIn: SignIn, address: string): Promise<Person> {
    const { email } = signIn;
    const device = signIn.device && sha256(signIn.device);
    const where = { person: { email }, token_hash: device, expires_at: { gt: new Date() } };
    const check = (limits: Record<string, number>) =>
      this.#checkPassword(email, signIn.password, address, limits);
    // A browser that the person has used has a count of its own, so nobody else can lock it out.
    const person = await (device && (await this.db.device.findFirst({ where }))
      ? check({ [`device ${email} ${device}`]: 10 })
      : this.#inTurn(() =>
          check({
            [`sign-in ${email} ${address}`]: 10,
            [`address ${address}`]: 100,
            [`email ${email}`]: 100,
          }),
        ));
    await this.proofs.requireAny(
      personActor(person),
      await this.proofs.secondFactors(personActor(person)),
      signIn,
    );
    return person;
  }

  async open(
    person: Person,
    { stored = false, device, method = 'password', expires_at }: Terms,
    address: string,
  ): Promise<Session> {
    const { token, hash: token_hash } = newToken('session');
    const until = (kind: keyof typeof LIFETIME_MS) => ({
      person_id: person.id,
      expires_at: new Date(Date.now() + (person.sso_subject ? SSO_LIFETIME_MS : LIFETIME_MS)[kind]),
    });
    const session = {
      ...until(stored ? 'stored' : 'session'),
      ...(expires_at && { expires_at }),
      token_hash,
      stored,
    };
    await this.db.change(async (tx, audit) => {
      await tx.session.create({ data: session });
      if (device) {
        const key = { person_id: person.id, token_hash: sha256(device) };
        await tx.device.upsert({
          where: { person_id_token_hash: key },
          create: { ...key, ...until('device') },
          update: until('device'),
        });
      }
      audit(
        auditEvent(INSTALLATION_LOG, 'session.opened', {
          ...by(personActor(person)),
          address,
          stored,
          method,
        }),
      );
    });
    return { token, expires_at: session.expires_at.toISOString() };
  }

  async find(token: string, workspace = ''): Promise<PersonCaller | undefined> {
    const tokenHash = sha256(token);
    const session = await this.db.session.findUnique({
      where: { token_hash: tokenHash, expires_at: { gt: new Date() } },
      include: { person: { include: { memberships: true } } },
    });
    if (!session) return undefined;
    const { id, email: name, operator, memberships } = session.person;
    const roles = new Map(memberships.map(({ workspace_id, role }) => [workspace_id, role]));
    const credential = session.stored ? 'stored' : 'session';
    return { kind: 'person', credential, id, name, operator, roles, workspace, tokenHash };
  }

  close(caller: PersonCaller): Promise<void> {
    return this.db.change(async (tx, audit) => {
      const { count } = await tx.session.deleteMany({ where: { token_hash: caller.tokenHash } });
      if (count > 0) audit(auditEvent(INSTALLATION_LOG, 'session.closed', by(caller)));
    });
  }

  /** The tokens of `tokenward login` too, and terminals that are about to get one. */
  closeOthers(caller: PersonCaller): Promise<void> {
    const person_id = caller.id;
    return this.db.change(async (tx, audit) => {
      await tx.terminalSignIn.deleteMany({ where: { person_id } });
      const { count } = await tx.session.deleteMany({
        where: { person_id, token_hash: { not: caller.tokenHash } },
      });
      audit(auditEvent(INSTALLATION_LOG, 'session.closed', { ...by(caller), others: count }));
    });
  }

  async #checkPassword(
    email: string,
    password: string,
    address: string,
    limits: Record<string, number>,
  ): Promise<Person> {
    const person = await this.db.person.findUnique({ where: { email } });
    const hash = person?.password_hash ?? undefined;
    if ((await this.guesses.limited(limits, () => isPassword(password, hash))) && person) return person;
    // An unknown email is left out: it may be a password that was typed in the wrong field.
    await this.db.record(
      auditEvent(INSTALLATION_LOG, 'session.refused', { email: person?.email ?? null, address }),
    );
    throw new Problem('wrong_credentials', 'The email or the password is wrong.');
  }

  #inTurn<T>(check: () => Promise<T>): Promise<T> {
    if (this.#strangers.pendingCount < MOST_WAITING) return this.#strangers(check);
    throw new Problem('rate_limited', 'Too many are signing in at once. Try again shortly.', {
      retry_after: 10,
    });
  }
}
