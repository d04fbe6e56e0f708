import { type Holder, SHARED } from '@tokenward/contracts';
import type { Transaction } from '@tokenward/database';
import { Problem } from '@tokenward/service';

/**
 * A person gives a credential to the code that they saw, as their own or as a shared one. This refuses if either has
 * changed, or the person's role has. It holds off such a change until `tx` ends, so that the change finds the credential.
 */
export async function holdInstalled(
  tx: Transaction,
  slot: Holder & ({ provider: string } | { name: string }),
  digest: string,
  giver: string,
): Promise<void> {
  const { workspace_id, assistant, owner_id } = slot;
  const isPersonal = owner_id !== SHARED;
  const found = await tx.$executeRaw`
    SELECT FROM memberships WHERE workspace_id = ${workspace_id} AND person_id = ${giver}::uuid
      AND (${isPersonal} OR role::text <> 'user') FOR SHARE`;
  if (found === 0) throw new Problem('forbidden', 'You may no longer connect this.');
  const [row] = await tx.$queryRaw<{ personal_integrations: string[]; personal_inputs: string[] }[]>`
    SELECT personal_integrations, personal_inputs FROM assistants
    WHERE workspace_id = ${workspace_id} AND id = ${assistant} AND digest = ${digest} FOR SHARE`;
  if (!row)
    throw new Problem(
      'confirmation_required',
      `Another version of ${assistant} is installed. Review it again.`,
    );
  const [personal, name] =
    'provider' in slot ? [row.personal_integrations, slot.provider] : [row.personal_inputs, slot.name];
  if (personal.includes(name) !== isPersonal)
    throw new Problem(
      'confirmation_required',
      `An owner has made ${name} ${isPersonal ? 'shared' : 'personal'} meanwhile, so nothing was saved.`,
    );
}
