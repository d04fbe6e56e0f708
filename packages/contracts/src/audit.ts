import type { JsonObject } from './json.js';
import { OPERATION_STATUSES } from './operation.js';

/** Stands where a workspace's id would, for the log of sign-ins, operators and OAuth clients. */
export const INSTALLATION_LOG = '_installation';

export const AUDIT_EVENT_TYPES = [
  'installation.created',
  'installation.restored',
  'session.opened',
  'session.refused',
  'session.closed',
  'operator.added',
  'operator.removed',
  'provider.set',
  'provider.removed',
  'oauth_client.set',
  'oauth_client.scopes_changed',
  'oauth_client.removed',
  'workspace.created',
  'workspace.restored',
  'workspace.renamed',
  'workspace.paused',
  'workspace.resumed',
  'workspace.tokens_revoked',
  'workspace.deleted',
  'person.invited',
  'invitation.withdrawn',
  'person.joined',
  'person.role_changed',
  'person.removed',
  'person.recovered',
  'person.linked',
  'domains.set',
  'key.created',
  'key.paused',
  'key.resumed',
  'key.revoked',
  'key.token_reused',
  'assistant.installed',
  'assistant.reads_marked',
  'assistant.mode_changed',
  'assistant.approvers_set',
  'assistant.paused',
  'assistant.resumed',
  'assistant.refused',
  'assistant.uninstalled',
  'integration.connected',
  'integration.refreshed',
  'integration.refresh_failed',
  'integration.routes_confirmed',
  'integration.revoked',
  'integration.revocation_ended',
  'stored_input.set',
  'stored_input.cleared',
  'factor.enrolled',
  'factor.removed',
  'factor.refused',
  'rule.created',
  'rule.deleted',
  'webhook.created',
  'webhook.deleted',
  'file.uploaded',
  'operation.accepted',
  ...OPERATION_STATUSES.map((status) => `operation.${status}` as const),
  'operation.cancel_requested',
  'request.answered',
  'plan.allowed',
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

/** A person or an agent key. A person's name is their email address. */
export interface Actor {
  id: string;
  name: string;
}

/** Of a caller, only what may be passed on. */
export const actorOf = ({ id, name }: Actor): Actor => ({ id, name });

/** The details that say who acted. The name is copied, so that the event can be read when the actor is gone. */
export function by({ id, name }: Actor): { actor: string; actor_name: string } {
  return { actor: id, actor_name: name };
}

/** The detail that marks an event as being about a person's own account. Other members are not shown it. */
export const onAccountOf = (person?: string | null): { personal?: string } =>
  person ? { personal: person } : {};

/** An operation's event. On a person's own account it keeps where a call went and how it ended, and no wording. */
export function operationDetails(
  type: AuditEventType,
  details: JsonObject,
  personal?: string | null,
): JsonObject {
  if (!personal) return details;
  // An ending's reason is a person's own words. A refused call's is one of our codes.
  const wordings = type.startsWith('operation.') ? ['reason'] : ['approved', 'detail'];
  const kept = Object.entries(details).filter(([name]) => !wordings.includes(name));
  return { ...Object.fromEntries(kept), personal };
}

export function auditEvent(
  workspace_id: string,
  type: AuditEventType,
  details: JsonObject,
  operation_id: string | null = null,
): AuditEvent {
  return { id: crypto.randomUUID(), workspace_id, type, at: new Date().toISOString(), operation_id, details };
}
