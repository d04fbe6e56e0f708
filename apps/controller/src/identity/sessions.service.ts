import { Injectable } from '@nestjs/common';
import { Database, type Person } from '@tokenward/database';
import { sha256 } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import type { PersonCaller } from '../platform/http/caller.js';
import { Guesses } from './guesses.service.js';
import { isPassword } from './passwords.js';
import type { Session } from './people.schema.js';
import { newToken } from './tokens.js';

const DAY_MS = 86_400_000;
const LIFETIME_MS = { session: 7 * DAY_MS, stored: 90 * DAY_MS };

@Injectable()
export class Sessions {
  constructor(
    private readonly db: Database,
    private readonly guesses: Guesses,
  ) {}

  /** The person with this email and password. The tightest limit is per address, so a stranger cannot easily lock them out. */
  async authenticate(typedEmail: string, password: string, address: string): Promise<Person> {
    const email = typedEmail.toLowerCase();
    const person = await this.db.person.findUnique({ where: { email } });
    const limits = {
      [`sign-in ${email} ${address}`]: 10,
      [`address ${address}`]: 100,
      [`email ${email}`]: 100,
    };
    const right = await this.guesses.limited(limits, () => isPassword(password, person?.password_hash));
    if (!right || !person) throw new Problem('wrong_credentials', 'The email or the password is wrong.');
    return person;
  }

  async open(person_id: string, stored = false): Promise<Session> {
    const { token, hash } = newToken('session');
    const expires_at = new Date(Date.now() + LIFETIME_MS[stored ? 'stored' : 'session']);
    await this.db.session.create({ data: { token_hash: hash, person_id, stored, expires_at } });
    return { token, expires_at: expires_at.toISOString() };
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

  async close(caller: PersonCaller): Promise<void> {
    await this.db.session.deleteMany({ where: { token_hash: caller.tokenHash } });
  }
}
