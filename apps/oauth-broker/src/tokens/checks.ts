import { Injectable } from '@nestjs/common';
import { type Holder, SHARED } from '@tokenward/contracts';
import { type Connection, Database, type Prisma } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import { Vault } from '@tokenward/signing';
import { Background } from '../background.js';
import { Providers } from '../clients/providers.js';
import { CHECK_MS, isPasted, openTokens, type Slot } from '../connections/stored-tokens.js';
import type { ReplyOf } from '../internal-api.js';
import { explainFailure } from '../oauth/failure.js';
import { type Probe, Prober } from '../probes/prober.js';
import { fromNow, isAhead, isPast } from '../times.js';
import { Refresher } from './refresher.js';

const BATCH = 20;
/** How long a page waits for the answer. */
const SHOWN_WAIT_MS = 3_000;
/** With the probe that follows, less than the Controller waits for the broker. */
const TRY_WAIT_MS = 30_000;

type Trial = ReplyOf<'/controller/connections/try'>;

/** Finds the connections that have ended at the provider, without waiting for a call to fail. */
@Injectable()
export class Checks {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly providers: Providers,
    private readonly prober: Prober,
    private readonly refresher: Refresher,
    private readonly background: Background,
  ) {}

  /** Spares those that a refresh would check: a restored copy that nobody uses must not spend the original's tokens. */
  checkIdle(): Promise<void> {
    return this.#checkDue({ refresh_at: null });
  }

  /** For an Assistant that a person is looking at. */
  checkShown({ owner_id, ...assistant }: Holder): Promise<void> {
    const where = { ...assistant, owner_id: { in: [SHARED, owner_id] } };
    return this.background.within(SHOWN_WAIT_MS, this.#checkDue(where));
  }

  /** For a person who asks whether a connection works. */
  async tryNow(slot: Slot): Promise<Trial> {
    const provider = this.providers.get(slot.provider);
    const { name } = provider;
    const read = async (): Promise<Connection> => {
      const connection = await this.db.connection.findFirst({ where: slot });
      if (connection) return connection;
      throw new Problem('integration_not_connected', `${slot.assistant} is not connected to ${name}.`);
    };
    const before = await read();
    const first = before.broken ? undefined : await this.background.within(TRY_WAIT_MS, this.#check(before));
    const after = await read();
    const probe = after.generation === before.generation ? first : await this.#probe(after);
    const account = probe?.account ?? after.account_name;
    const trial = (result: Trial['result'], detail: string): Trial => ({ result, account, detail });

    if (after.broken)
      return trial(
        'refused',
        `${name} no longer accepts it. ${isPasted(after) ? 'Paste a new token.' : 'Connect again.'}`,
      );
    if (after.failure && (!probe || probe.health === 'dead'))
      return trial('no_answer', `Its token cannot be refreshed. ${explainFailure(provider, after.failure)}`);
    switch (probe?.health) {
      case 'works':
        return trial('works', `${name} accepts it.`);
      case 'narrow':
        return trial(
          'unverified',
          `${name} does not let it read the account (${probe.cause}). It may work for other calls.`,
        );
      case 'unknown':
        return trial('unverified', `It is not known whether ${name} accepts it (${probe.cause}).`);
      case 'dead':
        return trial('refused', `${name} refused it (${probe.cause}).`);
      case 'no_answer':
      case undefined:
        return trial('no_answer', `${name} is not answering (${probe?.cause ?? 'timed_out'}).`);
    }
  }

  async #checkDue(which: Prisma.ConnectionWhereInput): Promise<void> {
    const where = { ...which, broken: false, check_at: { lte: new Date() } };
    const due = await this.db.connection.findMany({ where, select: { id: true }, take: BATCH });
    const taken = await this.db.connection.updateManyAndReturn({
      where: { ...where, OR: due },
      data: { check_at: fromNow(CHECK_MS) },
    });
    await Promise.all(taken.map((connection) => this.#check(connection)));
  }

  /** Gives the provider's word on the token, unless it has expired. */
  async #check(connection: Connection): Promise<Probe | undefined> {
    const probe = isPast(connection.expires_at) ? undefined : await this.#probe(connection);
    if (!probe || probe.health === 'dead') await this.refresher.refresh(connection);
    // One that cannot be refreshed ends when it expires.
    const { id, generation, expires_at: check_at, refresh_at } = connection;
    if (!refresh_at && check_at && isAhead(check_at))
      await this.db.connection.updateMany({
        where: { id, generation, check_at: { gt: check_at } },
        data: { check_at },
      });
    return probe;
  }

  async #probe(connection: Connection): Promise<Probe> {
    const { id, account_name } = connection;
    const { access } = openTokens(this.vault, connection);
    const probe = await this.prober.token(this.providers.of(connection), access, isPasted(connection));
    if (probe.account && probe.account !== account_name)
      await this.db.connection.updateMany({ where: { id }, data: { account_name: probe.account } });
    return probe;
  }
}
