import type { Transaction } from '@tokenward/database';
import { Problem } from '@tokenward/service';

/**
 * A person gives a credential to the code that they saw. This refuses if other code is installed by now, and holds off
 * an install until `tx` ends, so that the install finds the credential.
 */
export async function holdInstalled(
  tx: Transaction,
  { workspace_id, assistant }: { workspace_id: string; assistant: string },
  digest: string,
): Promise<void> {
  const found = await tx.$executeRaw`
    SELECT FROM assistants WHERE workspace_id = ${workspace_id} AND id = ${assistant} AND digest = ${digest} FOR SHARE`;
  if (found === 0)
    throw new Problem(
      'confirmation_required',
      `Another version of ${assistant} is installed. Review it again.`,
    );
}
