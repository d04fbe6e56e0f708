import { useWorkspace } from '../shell/workspace';
import { isOwnersToChange, type Policy } from './policy';

/** Whether the person may install over an Assistant, or uninstall it. */
export function useMayChange(installed: Policy | undefined): boolean {
  const { isOwner, isMember } = useWorkspace();
  return isOwner || (isMember && !(installed && isOwnersToChange(installed)));
}
