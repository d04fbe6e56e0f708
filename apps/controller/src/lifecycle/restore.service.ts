import { auditEvent, INSTALLATION_LOG, LIMITS } from '@tokenward/contracts';
import type { Database } from '@tokenward/database';
import { Assistants } from '../assistants/assistants.service.js';
import { actionOf } from '../assistants/release.js';
import { eventsOf } from '../operations/events.js';
import { OperationsRepository } from '../operations/operations.repository.js';
import { transition } from '../operations/transition.js';

/** Makes a restored database safe to run on, and says what it did. It can be run again. */
export async function afterRestore(db: Database): Promise<string> {
  const { uncertain, failed } = await stopUnfinished(db);
  await db.change(async (tx, audit) => {
    // Each of these may have been used or withdrawn since the backup.
    await tx.session.deleteMany();
    await tx.invitation.deleteMany();
    await tx.challenge.deleteMany();
    audit(auditEvent(INSTALLATION_LOG, 'installation.restored', {}));
    for (const { id } of await tx.workspace.findMany()) audit(auditEvent(id, 'workspace.restored', {}));
  });
  const due = await db.connection.findMany({ where: { broken: false, refresh_at: { lt: new Date() } } });
  return [
    `Unfinished operations: ${uncertain} now uncertain, ${failed} read-only now failed. None will run again.`,
    'Everyone is signed out, and open invitations are withdrawn.',
    ...due.map(
      ({ workspace_id, assistant, provider }) =>
        `${workspace_id}/${assistant} may need connecting to ${provider} again: its token has come due for renewal.`,
    ),
  ].join('\n');
}

/** It needs no queue and no keys, so that it can run as a command before any app starts. */
async function stopUnfinished(db: Database): Promise<{ uncertain: number; failed: number }> {
  const [operations, assistants] = [new OperationsRepository(db), new Assistants(db)];
  const counts = { uncertain: 0, failed: 0 };
  for (let left; (left = await operations.unfinished()).length > 0;) {
    for (const { id } of left) {
      const operation = await operations.find(id);
      if (!operation) continue;
      const action = actionOf(
        await assistants.release(operation.workspace_id, operation.digest),
        operation.action,
      );
      const facts = { action, now: Date.now(), attemptMs: LIMITS.attemptTimeMs, requestMs: 0 };
      const change = transition(operation, { type: 'restored' }, facts);
      if (change && (await operations.save(change.next, eventsOf(change), operation)))
        counts[change.next.status === 'failed' ? 'failed' : 'uncertain']++;
    }
  }
  return counts;
}
