import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection, Database } from '@tokenward/database';
import type { FailureReason } from '../oauth/failure.js';
import { fromNow, isAhead } from '../times.js';

/** Leaves room for a holder that stalls, and for clocks that differ. */
const LEASE_MS = 30_000;
const RENEW_MS = 1_000;
const WAIT_MS = 25_000;
const POLL_MS = 50;
/** The sessions of a machine that has vanished stay open too, so a frozen holder is not waited for without end. */
const FROZEN_MS = 5 * 60_000;
/** An outage of the database, or a machine's sleep, lapses a living holder's lease too. It gets time to renew it. */
const POLLS_BEFORE_TAKEOVER = (2.5 * RENEW_MS) / POLL_MS;

/**
 * Does `work` as the one broker that may refresh this generation of the tokens. It does nothing if another broker has
 * done the work, or is taking too long over it.
 */
export async function withLease(
  db: Database,
  stale: Connection,
  work: (leased: Connection) => Promise<void>,
): Promise<void> {
  const leased = await acquire(db, stale);
  if (!leased) return;
  const where = { id: leased.id, lease_holder: leased.lease_holder };
  const renew = () => db.connection.updateMany({ where, data: { lease_until: fromNow(LEASE_MS) } });
  const renewing = setInterval(() => void renew().catch(() => undefined), RENEW_MS);
  await work(leased).finally(() => clearInterval(renewing));
}

async function acquire(db: Database, { id, generation }: Connection): Promise<Connection | undefined> {
  const current = { id, generation, broken: false };
  const deadline = fromNow(WAIT_MS);
  for (let lapsedPolls = 0; isAhead(deadline);) {
    const now = new Date();
    const takesOver = lapsedPolls >= POLLS_BEFORE_TAKEOVER;
    const [leased] = await db.connection.updateManyAndReturn({
      where: {
        ...current,
        lease_until: takesOver ? { lte: now } : null,
        OR: [{ retry_at: null }, { retry_at: { lte: now } }],
      },
      data: {
        lease_holder: db.instance,
        lease_until: fromNow(LEASE_MS),
        // Nobody knows what came of the last holder's request.
        ...(takesOver && { failure: 'unreachable' satisfies FailureReason }),
      },
    });
    if (leased) return leased;
    await sleep(POLL_MS);
    const row = await db.connection.findFirst({
      where: current,
      select: { retry_at: true, lease_holder: true, lease_until: true },
    });
    if (!row || isAhead(row.retry_at)) break;
    lapsedPolls = (await isAbandoned(db, row)) ? lapsedPolls + 1 : 0;
  }
  return undefined;
}

/** A holder that is only frozen may have the new tokens in hand, and to redeem the old one again would end them. */
async function isAbandoned(
  db: Database,
  { lease_holder: holder, lease_until: until }: Pick<Connection, 'lease_holder' | 'lease_until'>,
): Promise<boolean> {
  if (!holder || !until || isAhead(until)) return false;
  return Date.now() - Number(until) > FROZEN_MS || !(await db.isSilent(holder, until));
}
