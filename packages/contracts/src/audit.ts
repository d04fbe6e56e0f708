import type { JsonObject } from './json.js';
import { OPERATION_STATUSES } from './operation.js';

export const AUDIT_EVENT_TYPES = [
  'workspace.created',
  'workspace.restored',
  'person.invited',
  'person.joined',
  'person.role_changed',
  'person.removed',
  'person.recovered',
  'key.created',
  'key.revoked',
  'assistant.installed',
  'assistant.refused',
  'assistant.uninstalled',
  'integration.connected',
  'integration.refreshed',
  'integration.refresh_failed',
  'integration.revoked',
  'stored_input.set',
  'stored_input.cleared',
  'factor.enrolled',
  'factor.removed',
  'factor.refused',
  'file.uploaded',
  'operation.accepted',
  ...OPERATION_STATUSES.map((status) => `operation.${status}` as const),
  'request.answered',
  'attempt.started',
  'attempt.lost',
  'provider.call',
  'provider.reply',
  'provider.refused',
] as const;
export type AuditEventType = (typeof AUDIT_EVENT_TYPES)[number];

/** One fact for a workspace's audit chain. It never holds a body, a query value or a secret. */
export interface AuditEvent {
  /** Given when the event is emitted, so that a second delivery collapses into the first. */
  id: string;
  workspace_id: string;
  type: AuditEventType;
  /** ISO 8601, to the millisecond. */
  at: string;
  operation_id: string | null;
  details: JsonObject;
}

export function auditEvent(
  workspace_id: string,
  type: AuditEventType,
  details: JsonObject,
  operation_id: string | null = null,
): AuditEvent {
  return { id: crypto.randomUUID(), workspace_id, type, at: new Date().toISOString(), operation_id, details };
}
