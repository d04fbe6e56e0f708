import type { Secret } from '@tokenward/contracts';
import type { AuditEvent as Row, Database } from '@tokenward/database';
import type { Verification } from './audit.api.js';
import { EMPTY, extend, type Head } from './chain.js';

const BATCH = 2_000;

/** A workspace's events up to `last`, in order, a batch in memory at a time. */
export async function* readChain(db: Database, workspace_id: string, last?: number): AsyncGenerator<Row> {
  let rows: Row[] = [];
  do {
    rows = await db.auditEvent.findMany({
      where: { workspace_id, sequence: { gt: rows.at(-1)?.sequence, lte: last } },
      orderBy: { sequence: 'asc' },
      take: BATCH,
    });
    yield* rows;
  } while (rows.length === BATCH);
}

/** Rebuilds the chain and compares every event, and then the head, with what is stored. */
export async function verifyChain(db: Database, key: Secret, workspace: string): Promise<Verification> {
  // One statement, so that an append cannot fall between the two readings.
  const [{ last, seal }] = await db.$queryRaw<[{ last: number | null; seal: string | null }]>`
    SELECT (SELECT max(sequence)::float8 FROM audit_events WHERE workspace_id = ${workspace}) AS last,
           (SELECT seal FROM audit_heads WHERE workspace_id = ${workspace}) AS seal`;

  let head: Head = EMPTY;
  const verdict = (ok: boolean): Verification => ({
    ok,
    events: head.sequence,
    head: `${head.sequence}:${head.hash}`,
    ...(ok ? {} : { broken_at: head.sequence + 1 }),
  });
  for await (const row of readChain(db, workspace, last ?? 0)) {
    const next = extend(key, workspace, head, { ...row, at: row.at.toISOString() });
    const { sequence, hash, mac } = next.link;
    // A chain that was wiped starts again with whatever happened next.
    const restarted = sequence === 1 && row.type !== 'workspace.created';
    if (restarted || Number(row.sequence) !== sequence || row.hash !== hash || row.mac !== mac)
      return verdict(false);
    head = next.head;
  }
  return verdict(head !== EMPTY && head.seal === seal);
}
