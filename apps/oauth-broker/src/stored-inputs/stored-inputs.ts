import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { LiveCatalog } from '@tokenward/catalog';
import { type AttemptGrant, auditEvent, by, onAccountOf, Secret, SHARED } from '@tokenward/contracts';
import { Database, type StoredInput } from '@tokenward/database';
import { getOnlyReads } from '@tokenward/egress';
import { aboutOperation, Problem } from '@tokenward/service';
import { holdInstalled } from '../installed.js';
import type { BodyOf, ReplyOf } from '../internal-api.js';
import { Grants } from '../grants/grants.js';
import { ownedPlace } from '../owned-place.js';
import { pastedValue } from '../probes/pasted.js';
import { Prober } from '../probes/prober.js';
import { requireAccepted, requireWellFormed } from '../probes/refusals.js';
import { type Place, Vault } from '@tokenward/signing';

export function storedInputPlace(
  row: Pick<StoredInput, 'id' | 'workspace_id' | 'assistant' | 'name' | 'placement' | 'owner_id'>,
): Place {
  const { id, workspace_id, assistant, name, placement, owner_id } = row;
  return ownedPlace(['stored_inputs', id, workspace_id, assistant, name, placement], owner_id);
}

@Injectable()
export class StoredInputs {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly grants: Grants,
    private readonly prober: Prober,
    private readonly catalog: LiveCatalog,
  ) {}

  async seal({
    value,
    pasted,
    placement,
    actor,
    digest,
    ...owner
  }: BodyOf<'/controller/stored-inputs/seal'>): Promise<ReplyOf<'/controller/stored-inputs/seal'>> {
    const secret = pasted ? requireWellFormed(pastedValue(value, pasted.input), '/value') : new Secret(value);
    // The package chooses the probe's path and nobody approves the call, so it is made only if it cannot write.
    const probe =
      pasted?.probe && getOnlyReads(`https://${pasted.input.host}${pasted.probe}`, this.catalog.current)
        ? await this.prober.storedInput(pasted.input, pasted.probe, secret)
        : undefined;
    if (pasted && probe) requireAccepted(probe, pasted.input.host);
    const identity = { id: randomUUID(), placement, ...owner };
    const row = {
      ...identity,
      sealed_value: this.vault.seal(storedInputPlace(identity), secret),
      connected_by: actor.id,
      created_at: new Date(),
    };
    const { workspace_id, assistant, name, owner_id } = owner;
    await this.db.change(async (tx, audit) => {
      await holdInstalled(tx, owner, digest, actor.id);
      await tx.storedInput.upsert({
        where: { workspace_id_owner_id_assistant_name: owner },
        create: row,
        update: row,
      });
      audit(
        auditEvent(workspace_id, 'stored_input.set', {
          ...by(actor),
          assistant,
          name,
          ...onAccountOf(owner_id),
        }),
      );
    });
    return { id: row.id, verified: probe?.health === 'works' };
  }

  async release({ grant, name }: BodyOf<'/team/stored-input'>): Promise<ReplyOf<'/team/stored-input'>> {
    const attempt = this.grants.attempt(grant);
    return this.#release(attempt, name).catch(aboutOperation(attempt.operation_id));
  }

  async #release(
    { stored_inputs, workspace_id, assistant, personal = SHARED }: AttemptGrant,
    name: string,
  ): Promise<ReplyOf<'/team/stored-input'>> {
    const id = Object.hasOwn(stored_inputs, name) ? stored_inputs[name] : undefined;
    if (!id) throw new Problem('invalid_grant', 'The grant does not name this Stored Input.');
    const row = await this.db.storedInput.findUnique({
      where: { id, workspace_id, assistant, name, owner_id: { in: [SHARED, personal] } },
    });
    if (!row) throw new Problem('credential_missing', `The Stored Input ${name} was cleared or replaced.`);
    return { value: this.vault.open(storedInputPlace(row), row.sealed_value).reveal() };
  }
}
