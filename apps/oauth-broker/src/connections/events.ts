import { type AuditEvent, auditEvent, type AuditEventType, type JsonObject } from '@tokenward/contracts';
import type { Connection } from '@tokenward/database';

export function connectionEvent(
  type: AuditEventType,
  connection: Pick<Connection, 'workspace_id' | 'assistant' | 'provider' | 'granted_scopes'>,
  details: JsonObject,
  operationId?: string,
): AuditEvent {
  const { workspace_id, assistant, provider, granted_scopes: scopes } = connection;
  return auditEvent(workspace_id, type, { assistant, provider, scopes, ...details }, operationId);
}
