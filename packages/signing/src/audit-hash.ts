import { createHash } from 'node:crypto';

export interface HashedEvent {
  id: string;
  type: string;
  at: string;
  operation_id: string | null;
  /** Canonical JSON. */
  details: string;
}

/** An audit event's link in its workspace's chain. Before the first event, `previousHash` is empty. */
export function auditHash(
  workspace: string,
  previousHash: string,
  sequence: number,
  event: HashedEvent,
): string {
  const { id, type, at, operation_id, details } = event;
  const members = [previousHash, workspace, sequence, id, type, at, operation_id, details];
  return createHash('sha256').update(JSON.stringify(members)).digest('hex');
}
