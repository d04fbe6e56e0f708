import { Injectable } from '@nestjs/common';
import { actorOf, auditEvent, by, type JsonObject, onAccountOf } from '@tokenward/contracts';
import { type Audit, Database, type Prisma, type Transaction } from '@tokenward/database';
import type { Release } from '../assistants/release.js';
import { Broker } from '../platform/broker.service.js';
import type { Caller } from '../platform/http/caller.js';
import { Credentials } from './credentials.service.js';
import { placementOf } from './holdings.js';

/** The values that people enter. The broker seals them, and the Controller can only forget them. */
@Injectable()
export class StoredInputs {
  constructor(
    private readonly db: Database,
    private readonly broker: Broker,
    private readonly credentials: Credentials,
  ) {}

  /** Takes the answer to an Action's request. `owner_id` is whose the person was told that it is. */
  async store(
    caller: Caller,
    release: Release,
    name: string,
    owner_id: string,
    value: string,
  ): Promise<void> {
    const { workspace: workspace_id, assistant, manifest, digest } = release;
    const place = { workspace_id, assistant, owner_id, name, placement: placementOf(manifest, name) };
    await this.broker.post('/controller/stored-inputs/seal', {
      ...place,
      digest,
      value,
      actor: actorOf(caller),
    });
  }

  async forget(caller: Caller, assistant: string, name: string): Promise<void> {
    const holder = await this.credentials.holder(
      caller,
      { assistant, kind: 'stored_input', name },
      'shared.revoke',
    );
    await this.clear({ ...holder, name }, by(caller));
  }

  clear(where: Which, why: JsonObject): Promise<number> {
    return this.db.change((tx, audit) => clearStoredInputs(tx, audit, where, why));
  }
}

type Which = Prisma.StoredInputWhereInput & { workspace_id: string };

/** Says how many it forgot. */
export async function clearStoredInputs(
  tx: Transaction,
  audit: Audit,
  where: Which,
  why: JsonObject,
): Promise<number> {
  const ids = (await tx.storedInput.findMany({ where, select: { id: true } })).map(({ id }) => id);
  const gone = await tx.$queryRaw<{ assistant: string; name: string; owner_id: string }[]>`
    DELETE FROM stored_inputs WHERE id = ANY(${ids}::uuid[]) RETURNING assistant, name, owner_id`;
  for (const { assistant, name, owner_id } of gone)
    audit(
      auditEvent(where.workspace_id, 'stored_input.cleared', {
        ...why,
        assistant,
        name,
        ...onAccountOf(owner_id),
      }),
    );
  return gone.length;
}
