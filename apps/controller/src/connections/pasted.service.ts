import { Injectable } from '@nestjs/common';
import { actorOf } from '@tokenward/contracts';
import { own } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { Assistants } from '../assistants/assistants.service.js';
import { Broker } from '../platform/broker.service.js';
import { type Caller, may } from '../platform/http/index.js';
import { Credentials } from './credentials.service.js';
import { type Credential, placementOf } from './holdings.js';
import type { PastedToken, PastedValue, TokenConnection } from './pasted.schema.js';
import type { ConsentQuery } from './providers.schema.js';

/** Which credential it is, and what the person was shown of it. */
export interface PasteTarget extends ConsentQuery {
  assistant: string;
  name: string;
}

/** Hands what a person pastes to the broker, which tries it and seals it. */
@Injectable()
export class Pasted {
  constructor(
    private readonly broker: Broker,
    private readonly assistants: Assistants,
    private readonly credentials: Credentials,
  ) {}

  async token(
    caller: Caller,
    target: PasteTarget,
    { token, allow_writes = false }: PastedToken,
  ): Promise<TokenConnection> {
    const { manifest, common } = await this.#prepare(caller, target, 'connection');
    const scopes = own(manifest.integrations, target.name)?.scopes;
    if (!scopes)
      throw new Problem('not_found', `${target.assistant} declares no Integration ${target.name}.`);
    if (allow_writes && !may(caller, 'installation.manage'))
      throw new Problem('forbidden', 'Only an operator can enable write scopes.');
    const body = { ...common, provider: target.name, scopes, token, enable_scopes: allow_writes };
    return this.broker.post('/controller/connections/paste', body);
  }

  async storedInput(
    caller: Caller,
    target: PasteTarget,
    { value, probe = true }: PastedValue,
  ): Promise<{ verified: boolean }> {
    const { name } = target;
    const { manifest, common } = await this.#prepare(caller, target, 'stored_input');
    const input = own(manifest.stored_inputs, name);
    if (!input) throw new Problem('not_found', `${target.assistant} declares no Stored Input ${name}.`);
    // A signature needs a second value, which may not be there yet.
    const pasted = { input, probe: probe && !input.hmac ? input.probe : undefined };
    const body = { ...common, name, placement: placementOf(manifest, name), value, pasted };
    const { verified } = await this.broker.post('/controller/stored-inputs/seal', body);
    return { verified };
  }

  async #prepare(
    caller: Caller,
    { assistant, name, mode, digest: seen }: PasteTarget,
    kind: Credential['kind'],
  ) {
    const holder = await this.credentials.holder(caller, { assistant, kind, name, mode }, 'shared.connect');
    const { manifest, digest } = await this.assistants.installed(caller.workspace, assistant);
    // Before the value is tried, as another version may send it to another host.
    if (seen && seen !== digest)
      throw new Problem(
        'confirmation_required',
        `Another version of ${assistant} is installed. Review it again.`,
      );
    return { manifest, common: { ...holder, digest, actor: actorOf(caller) } };
  }
}
