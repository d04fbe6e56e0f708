import {
  auditEvent,
  type AuditEvent,
  type AuditEventType,
  type JsonObject,
  onAccountOf,
} from '@tokenward/contracts';
import type { Connection } from '@tokenward/database';

export function connectionEvent(
  type: AuditEventType,
  connection: Pick<Connection, 'workspace_id' | 'assistant' | 'provider' | 'owner_id' | 'granted_scopes'>,
  details: JsonObject,
  operationId?: string,
): AuditEvent {
  const { workspace_id, assistant, provider, owner_id, granted_scopes: scopes } = connection;
  return auditEvent(
    workspace_id,
    type,
    { assistant, provider, scopes, ...onAccountOf(owner_id), ...details },
    operationId,
  );
}
