import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Credentials } from '../connections/credentials.service.js';
import type { Provider } from '../connections/providers.schema.js';
import type { PastedToken, PastedValue, TokenConnection } from '../connections/pasted.schema.js';
import { Pasted, type PasteTarget } from '../connections/pasted.service.js';
import { Providers } from '../connections/providers.service.js';
import { StoredProviders } from '../connections/stored-providers.service.js';
import { Keys } from '../identity/keys.service.js';
import { Journal } from '../operations/journal.service.js';
import type { PersonCaller } from '../platform/http/caller.js';
import { Scheduler } from '../platform/scheduler.service.js';
import { Rules } from '../rules/rules.service.js';

const BROKEN_SWEEP_MS = 5_000;

/** Takes access away, and then cancels the operations that depended on it. */
@Injectable()
export class Removals implements OnApplicationBootstrap {
  constructor(
    private readonly keys: Keys,
    private readonly credentials: Credentials,
    private readonly pasted: Pasted,
    private readonly providers: Providers,
    private readonly storedProviders: StoredProviders,
    private readonly scheduler: Scheduler,
    private readonly rules: Rules,
    private readonly journal: Journal,
  ) {}

  /** The broker finds by itself that a provider has ended a connection. */
  onApplicationBootstrap(): void {
    this.scheduler.every(BROKEN_SWEEP_MS, async () => {
      for (const workspace of await this.credentials.workspacesWithBroken())
        await this.journal.cancelWithdrawn(workspace, 'waiting');
    });
  }

  revokeKey(caller: PersonCaller, id: string): Promise<void> {
    return this.thenCancel(caller, this.keys.revoke(caller, id));
  }

  deleteRule(caller: PersonCaller, id: string): Promise<void> {
    return this.thenCancel(caller, this.rules.delete(caller, id));
  }

  disconnect(
    caller: PersonCaller,
    assistant: string,
    provider: string,
  ): Promise<{ revoked_at_provider: boolean; revoke_url?: string }> {
    return this.thenCancel(caller, this.credentials.disconnect(caller, assistant, provider));
  }

  /** The new connection replaces any earlier one. */
  async completeConsent(caller: PersonCaller, query: string, remote = false): Promise<{ url: string }> {
    const { workspace, url } = await this.credentials.completeConsent(caller, query, remote);
    await this.journal.cancelWithdrawn(workspace);
    return { url };
  }

  pasteToken(caller: PersonCaller, target: PasteTarget, body: PastedToken): Promise<TokenConnection> {
    return this.thenCancel(caller, this.pasted.token(caller, target, body));
  }

  pasteValue(caller: PersonCaller, target: PasteTarget, body: PastedValue): Promise<{ verified: boolean }> {
    return this.thenCancel(caller, this.pasted.storedInput(caller, target, body));
  }

  async removeClient(caller: PersonCaller, provider: string): Promise<void> {
    for (const workspace of await this.providers.removeClient(caller, provider))
      await this.journal.cancelWithdrawn(workspace);
  }

  /** Without a `file` it removes the provider. */
  async replaceProvider(
    caller: PersonCaller,
    id: string,
    file: object | undefined,
    disconnect: boolean,
  ): Promise<Provider | undefined> {
    for (const workspace of await this.storedProviders.set(caller, id, file, disconnect))
      await this.journal.cancelWithdrawn(workspace);
    return (await this.providers.list()).find((listed) => listed.id === id);
  }

  thenCancel<T>({ workspace }: PersonCaller, removal: Promise<T>): Promise<T> {
    return removal.finally(() => this.journal.cancelWithdrawn(workspace));
  }
}
