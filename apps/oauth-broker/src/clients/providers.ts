import { destinationsOf, type LiveCatalog, type Provider, providerOf } from '@tokenward/catalog';
import type { Connection, Transaction } from '@tokenward/database';
import { Problem } from '@tokenward/service';

export class Providers {
  constructor(private readonly catalog: LiveCatalog) {}

  find(id: string, scopes?: readonly string[]): Provider | undefined {
    return providerOf(this.catalog.current, id, scopes);
  }

  /** A connection's scopes say which remote MCP server it is for. Another provider may have dropped some since. */
  of({ provider, requested_scopes }: Pick<Connection, 'provider' | 'requested_scopes'>): Provider {
    return this.find(provider, requested_scopes) ?? this.get(provider);
  }

  /** Refuses a provider, or any of `scopes`, that the catalog does not have. */
  get(id: string, scopes: readonly string[] = []): Provider {
    const provider = this.find(id, scopes);
    if (!provider) throw new Problem('not_found', `The catalog has no provider ${JSON.stringify(id)}.`);
    const unknown = scopes.find((scope) => !Object.hasOwn(provider.scopes, scope));
    if (unknown)
      throw new Problem('invalid_request', `${provider.name} has no scope ${JSON.stringify(unknown)}.`);
    return provider;
  }

  /**
   * Whether an operator has removed the provider, or given it another host, since it was `known`. If not, none can until
   * `tx` ends, and so will find and forget what `tx` stores. Call it first, before `tx` locks any row.
   */
  async hasMoved(tx: Transaction, known: Provider): Promise<boolean> {
    if (known.server) return false;
    await tx.$executeRaw`LOCK TABLE stored_providers IN ROW EXCLUSIVE MODE`;
    const stored = await tx.storedProvider.findUnique({ where: { id: known.id } });
    const present = stored ? JSON.parse(stored.definition) : this.catalog.fromFiles.get(known.id);
    const trusted = destinationsOf(known);
    return !present || destinationsOf(present).some((host) => !trusted.includes(host));
  }

  /** Like `hasMoved`, but throws if the provider has moved. */
  async hold(tx: Transaction, known: Provider): Promise<void> {
    if (await this.hasMoved(tx, known))
      throw new Problem(
        'invalid_request',
        `${known.name} was removed or given other hosts meanwhile, so nothing was saved.`,
      );
  }
}
