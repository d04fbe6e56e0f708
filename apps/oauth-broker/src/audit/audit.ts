import { auditEvent, type AuditEventType, type JsonObject, type Secret } from '@tokenward/contracts';
import type { Connection } from '@tokenward/database';
import type { Queues } from '@tokenward/queue';
import type { Log } from '@tokenward/service';

export class Audit {
  constructor(
    private readonly queues: Queues,
    private readonly secret: Secret,
    private readonly log: Log,
  ) {}

  /**
   * The actor is the person who connected, unless `details` names another. What is recorded has already happened
   * at the provider, so an event that cannot be queued goes to the log.
   */
  async record(
    type: AuditEventType,
    connection: Connection,
    details: JsonObject,
    operationId?: string,
  ): Promise<void> {
    const { workspace_id, assistant, provider, granted_scopes: scopes, connected_by: actor } = connection;
    const event = auditEvent(
      workspace_id,
      type,
      { assistant, provider, scopes, actor, ...details },
      operationId,
    );
    await this.queues
      .send('audit', [event], this.secret)
      .catch((err: unknown) =>
        this.log.error({ err, event, operation_id: operationId }, 'An audit event could not be queued.'),
      );
  }
}
