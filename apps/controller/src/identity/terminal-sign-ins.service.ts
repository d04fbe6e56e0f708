import { randomInt } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Database } from '@tokenward/database';
import { sha256 } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import type { PersonCaller } from '../platform/http/caller.js';
import { PAGES } from '../platform/links.js';
import { Settings } from '../platform/settings.js';
import { Guesses } from './guesses.service.js';
import { MOST_PENDING, requireRoom } from './pending.js';
import type { Session } from './people.schema.js';
import { Proofs } from './proofs.service.js';
import { Sessions } from './sessions.service.js';
import type { TerminalConfirmation, TerminalRequest, TerminalSignIn } from './sso.schema.js';
import { newToken } from './tokens.js';

const WAIT_MS = 5 * 60_000;
const SESSION_MS = 10 * 60_000;
const MOST_WRONG_CODES = 10;
/** With no vowels, a code spells no word. */
const LETTERS = 'BCDFGHJKLMNPQRSTVWXZ';

const unknownCode = (): Problem =>
  new Problem('invalid_request', 'No terminal is waiting with this code.', { pointer: '/user_code' });

const waiting = (typed: string) => ({
  user_code: typed.replace(/[ -]/, '').toUpperCase(),
  person_id: null,
  expires_at: { gt: new Date() },
});

/** Signs the command line in by way of the console. The code is in no link, so one click can never confirm it. */
@Injectable()
export class TerminalSignIns {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly guesses: Guesses,
    private readonly proofs: Proofs,
    private readonly sessions: Sessions,
  ) {}

  async begin(stored: boolean, address: string): Promise<TerminalSignIn> {
    const table = this.db.terminalSignIn;
    await this.db.$executeRaw`
      DELETE FROM terminal_sign_ins WHERE expires_at < ${new Date()} OR secret_hash IN (
        SELECT secret_hash FROM terminal_sign_ins WHERE person_id IS NULL ORDER BY expires_at DESC OFFSET ${MOST_PENDING})`;
    requireRoom(await table.count({ where: { address } }));
    const { token: secret, hash: secret_hash } = newToken('flow');
    const user_code = Array.from({ length: 8 }, () => LETTERS.charAt(randomInt(LETTERS.length))).join('');
    await table.create({
      data: { secret_hash, user_code, stored, address, expires_at: new Date(Date.now() + WAIT_MS) },
    });
    return {
      url: this.settings.publicUrl + PAGES.terminal,
      user_code: `${user_code.slice(0, 4)}-${user_code.slice(4)}`,
      secret,
    };
  }

  async describe(person: PersonCaller, typed: string): Promise<TerminalRequest> {
    const query = { where: waiting(typed), select: { stored: true, address: true } };
    const isWaiting = async () => (await this.db.terminalSignIn.count({ where: query.where })) > 0;
    const found =
      (await this.guesses.limited({ [`terminal ${person.id}`]: MOST_WRONG_CODES }, isWaiting)) &&
      (await this.db.terminalSignIn.findFirst(query));
    if (!found) throw unknownCode();
    return found;
  }

  async confirm(person: PersonCaller, { user_code, ...proof }: TerminalConfirmation): Promise<void> {
    await this.describe(person, user_code);
    await this.proofs.requireSelf(person, [], proof);
    const session = await this.db.session.findUnique({ where: { token_hash: person.tokenHash } });
    if (!session) throw new Problem('unauthenticated', 'Your session has ended. Sign in again.');
    const data = { person_id: person.id, not_after: session.expires_at };
    const { count } = await this.db.terminalSignIn.updateMany({ where: waiting(user_code), data });
    if (count === 0) throw unknownCode();
  }

  /** The session, once, after a person has confirmed. Until then, null. */
  async collect(secret: string, address: string): Promise<Session | null> {
    const where = { secret_hash: sha256(secret), expires_at: { gt: new Date() } };
    const request = await this.db.terminalSignIn.findUnique({ where, include: { person: true } });
    if (request && !request.person) return null;
    if (!request?.person || (await this.db.terminalSignIn.deleteMany({ where })).count === 0)
      throw new Problem('not_found', 'Nobody confirmed this sign-in in time. Start again.');
    const { person, stored, not_after } = request;
    // It ends by `not_after`. Otherwise each session could confirm the next for ever, with no new single sign-on.
    const expires_at = stored ? undefined : new Date(Math.min(Date.now() + SESSION_MS, Number(not_after)));
    return this.sessions.open(person, { stored, expires_at, method: 'terminal' }, address);
  }
}
