import { Injectable } from '@nestjs/common';
import { providerOf, revokeUrl } from '@tokenward/catalog';
import { Database } from '@tokenward/database';
import { People } from '../identity/people.service.js';
import { Broker } from '../platform/broker.service.js';
import { byTime } from '../platform/by-time.js';
import { timeAndId } from '../platform/filters.js';
import { type Caller, type Page, pageBy } from '../platform/http/index.js';
import { Settings } from '../platform/settings.js';
import { ownersSeenBy } from './connection-list.service.js';
import type { RevocationsQuery } from './connections.schema.js';
import type { Revocation } from './providers.schema.js';

/** The connections that have ended here, and not yet at their provider. */
@Injectable()
export class Revocations {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly broker: Broker,
    private readonly people: People,
  ) {}

  list(caller: Caller, { assistant, ...query }: RevocationsQuery): Promise<Page<Revocation>> {
    const read = (after?: string, take?: number) => this.#newest(caller, assistant, after, take);
    return pageBy(query, read, ({ created_at, id }) => created_at + id);
  }

  async #newest(caller: Caller, assistant?: string, after?: string, take?: number): Promise<Revocation[]> {
    const { rest, orderBy } = byTime('desc', timeAndId(after));
    const rows = await this.db.revocation.findMany({
      omit: { sealed_tokens: true },
      // Tokens that a new connection has replaced are listed only once revoking them has failed.
      where: {
        ...visibleTo(caller),
        assistant,
        dismissed: false,
        OR: [{ replaced: false }, { failures: { gt: 0 } }],
        ...rest,
      },
      orderBy,
      take,
    });
    const emails = await this.people.emailsOf(rows.map(({ owner_id }) => owner_id));
    return rows.map(({ id, assistant, provider, owner_id, state, replaced, created_at, client_id }) => {
      const entry = providerOf(this.settings.catalog, provider);
      return {
        ...{ id, assistant, provider, state, replaced, created_at: created_at.toISOString() },
        provider_name: entry?.name ?? provider,
        owner: emails.get(owner_id) ?? null,
        pasted: client_id === null,
        apps_url: (client_id === null ? revokeUrl(entry?.token) : entry?.oauth?.apps_url) ?? null,
      };
    });
  }

  async dismiss(caller: Caller, id: string): Promise<void> {
    if ((await this.db.revocation.count({ where: { ...visibleTo(caller), id } })) === 0) return;
    await this.broker.post('/controller/connections/dismiss-revocation', {
      workspace_id: caller.workspace,
      id,
    });
  }
}

function visibleTo(caller: Caller) {
  const owners = ownersSeenBy(caller);
  return { workspace_id: caller.workspace, owner_id: owners && { in: owners } };
}
