import { type AuditEvent, auditEvent } from '@tokenward/contracts';
import { stableId } from '../audit/chain.js';

/** The first event of every chain. */
export function workspaceCreated(workspace: string): AuditEvent {
  return { ...auditEvent(workspace, 'workspace.created', {}), id: stableId('workspace.created', workspace) };
}
