import { Injectable } from '@nestjs/common';
import { Credentials } from '../connections/credentials.service.js';
import { Keys } from '../identity/keys.service.js';
import { Workspaces } from '../identity/workspaces.service.js';
import { Journal } from '../operations/journal.service.js';
import type { PersonCaller } from '../platform/http/caller.js';
import { Rules } from '../rules/rules.service.js';

/** Takes access away, and then cancels the operations that depended on it. */
@Injectable()
export class Removals {
  constructor(
    private readonly keys: Keys,
    private readonly workspaces: Workspaces,
    private readonly credentials: Credentials,
    private readonly rules: Rules,
    private readonly journal: Journal,
  ) {}

  revokeKey(caller: PersonCaller, id: string): Promise<void> {
    return this.#thenCancel(caller, this.keys.revoke(caller, id));
  }

  removePerson(caller: PersonCaller, id: string): Promise<void> {
    return this.#thenCancel(caller, this.workspaces.remove(caller, id));
  }

  deleteRule(caller: PersonCaller, id: string): Promise<void> {
    return this.#thenCancel(caller, this.rules.delete(caller, id));
  }

  disconnect(
    caller: PersonCaller,
    assistant: string,
    provider: string,
  ): Promise<{ revoked_at_provider: boolean }> {
    return this.#thenCancel(caller, this.credentials.disconnect(caller, assistant, provider));
  }

  #thenCancel<T>({ workspace }: PersonCaller, removal: Promise<T>): Promise<T> {
    return removal.finally(() => this.journal.cancelWithdrawn(workspace));
  }
}
