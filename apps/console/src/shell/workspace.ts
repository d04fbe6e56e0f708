import type { Me, Workspace } from '@tokenward/api';
import { createContext, use } from 'react';

export const WorkspaceContext = createContext<{ me: Me; workspace: Workspace } | null>(null);

/** Who is signed in, the workspace in view, and its part of an API path. An owner is a member too. */
export function useWorkspace() {
  const current = use(WorkspaceContext);
  if (!current) throw new Error('This is outside a workspace.');
  const { id, role } = current.workspace;
  return { ...current, path: { workspace: id }, isOwner: role === 'owner', isMember: role !== 'user' };
}
