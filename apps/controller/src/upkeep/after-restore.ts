import { auditEvent, LIMITS } from '@tokenward/contracts';
import { Database, migrate, type Operation as Row } from '@tokenward/database';
import type { Admitted } from '@tokenward/schemas';
import type { Env } from '@tokenward/service';
import { AuditLog } from '../audit/audit-log.js';
import { failure, MARGIN_MS, statusEvent } from '../operations/journal.js';
import { UNFINISHED } from './statuses.js';

const BATCH = 200;
const RESTORED = {
  code: 'attempt_lost',
  message: 'The database was restored from a backup, and this operation may have run since that was made.',
} as const;

/** Makes a restored database safe to start on, and says what it did. It can be run again. */
export async function afterRestore(env: Env): Promise<string> {
  const [url, auditKey] = [env.databaseUrl().reveal(), env.key('TOKENWARD_AUDIT_KEY')];
  await migrate(url);
  const db = new Database(url);
  try {
    const audit = new AuditLog({ auditKey }, db);
    await audit.onModuleInit();
    for (const { id } of await db.workspace.findMany())
      await audit.append([auditEvent(id, 'workspace.restored', {})]);
    const { uncertain, failed } = await stopUnfinished(db, audit);
    // Each of these may have been used or withdrawn since the backup.
    await db.$transaction([db.session.deleteMany(), db.invitation.deleteMany(), db.challenge.deleteMany()]);
    const due = await db.connection.findMany({
      where: { broken: false, refresh_at: { lt: new Date() } },
      select: { workspace_id: true, assistant: true, provider: true },
    });
    return [
      `Unfinished operations: ${uncertain} now uncertain, ${failed} read-only now failed. None will run again.`,
      'Everyone is signed out, and open invitations are withdrawn.',
      ...due.map(
        ({ workspace_id, assistant, provider }) =>
          `${workspace_id}/${assistant} may need connecting to ${provider} again: its token has come due for renewal.`,
      ),
    ].join('\n');
  } finally {
    await db.$disconnect();
  }
}

/** The backup cannot tell which of its unfinished operations went on to write, so each is taken to have. */
async function stopUnfinished(db: Database, audit: AuditLog): Promise<{ uncertain: number; failed: number }> {
  const counts = { uncertain: 0, failed: 0 };
  const unfinished = { status: { in: UNFINISHED } };
  for (;;) {
    const rows = await db.operation.findMany({ where: unfinished, take: BATCH });
    if (rows.length === 0) return counts;
    for (const row of rows) {
      const status = (await isReadOnly(db, row)) ? 'failed' : 'uncertain';
      await audit.append([statusEvent({ ...row, status, error_code: RESTORED.code }, { restored: true })]);
      const { count } = await db.operation.updateMany({
        where: { id: row.id, ...unfinished },
        data: {
          ...failure(RESTORED),
          status,
          request: null,
          written: true,
          // A report that is still in the queue speaks of one attempt, and there may have been later ones.
          claimed_by: null,
          // The verifier looks once an attempt of the old installation can send nothing more.
          due_at: status === 'uncertain' ? new Date(Date.now() + LIMITS.attemptTimeMs + MARGIN_MS) : null,
          updated_at: new Date(),
        },
      });
      counts[status] += count;
    }
  }
}

async function isReadOnly(db: Database, { workspace_id, digest, action }: Row): Promise<boolean> {
  const stored = await db.package.findUnique({
    where: { workspace_id_digest: { workspace_id, digest } },
    select: { admitted: true },
  });
  const admitted: Admitted | null = JSON.parse(stored?.admitted ?? 'null');
  return admitted?.contract.actions.find(({ id }) => id === action)?.effect === 'read_only';
}
