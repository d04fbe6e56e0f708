import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { isAuthorization } from '@tokenward/contracts';
import { canonicalJson, validateValue } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { Assistants } from '../assistants/assistants.service.js';
import { actionOf, notInstalled, type Release } from '../assistants/release.js';
import { type Credential, credentialsFor, unconnected } from '../connections/holdings.js';
import { Keys } from '../identity/keys.service.js';
import { type Caller, mayCall, personOf } from '../platform/http/caller.js';
import { PAGES } from '../platform/links.js';
import { Settings } from '../platform/settings.js';
import { Rules } from '../rules/rules.service.js';
import { actionFacts } from './facts.js';
import { Files } from './files.service.js';
import { Freezes } from './freezes.service.js';
import { Journal } from './journal.service.js';
import type { Draft, Operation } from './operation.js';
import { OperationsRepository } from './operations.repository.js';
import type { NewOperation } from './operations.schema.js';
import { callDigest, doneBefore, isFreshRepeat, isOpen } from './repeats.js';

/** How a repeated call is known. */
interface Repeats {
  idempotency_key?: string;
  /** For a model, which sends no key: a repeat of a call is the same operation, by the rules of `repeats.ts`. */
  join?: boolean;
  /** An earlier try of this very call was counted against the key's rate limit. */
  counted?: boolean;
}

/** The first step of every call: checks it, and has the journal open an operation for it. */
@Injectable()
export class Intake {
  constructor(
    private readonly settings: Settings,
    private readonly keys: Keys,
    private readonly assistants: Assistants,
    private readonly rules: Rules,
    private readonly files: Files,
    private readonly freezes: Freezes,
    private readonly operations: OperationsRepository,
    private readonly journal: Journal,
  ) {}

  async accept(
    caller: Caller,
    call: NewOperation,
    { idempotency_key, join, counted }: Repeats,
  ): Promise<Operation> {
    const { assistant, action } = call;
    const [{ workspace, id: caller_id }, person_id] = [caller, personOf(caller)];
    if (!mayCall(caller, assistant, action))
      throw new Problem('forbidden', `This key may not call ${assistant}/${action}.`);
    const earlier =
      idempotency_key && (await this.operations.findByKey(workspace, caller_id, idempotency_key));
    if (earlier) return sameCall(earlier, call);

    const [facts] = await Promise.all([
      this.operations.intakeFacts(workspace, assistant, caller_id, person_id),
      counted || this.keys.countRequest(caller),
    ]);
    if (!facts) throw notInstalled(assistant);
    if (facts.paused)
      throw new Problem('paused', `An owner has paused ${assistant}, or this whole workspace.`);
    const release = await this.assistants.release(
      { workspace_id: workspace, assistant, digest: facts.digest },
      facts.marked_reads,
    );
    const contract = actionOf(release, action);
    const checked = validateValue(contract.input_schema, call.input, 'input');
    if (!checked.ok) throw new Problem('invalid_input', checked.problem);
    const input = canonicalJson(checked.value);

    const call_digest = callDigest(contract, { caller_id, assistant, action, input });
    const twin = call_digest ? await this.operations.findLatestCall(call_digest) : undefined;
    if (join && twin && (await this.#joins(twin, release))) return twin;

    const credentials = credentialsFor(release.manifest, contract, facts);
    this.#requireUsable(release, credentials, person_id);
    if (facts.unfinished >= this.settings.queueLimit)
      throw new Problem('queue_full', 'You have too many unfinished operations.', { retry_after: 1 });
    const files = await Promise.all(
      contract.input_files
        .map((name) => checked.value[name])
        .filter((id) => typeof id === 'string')
        .map((id) => this.files.use(caller, id)),
    );

    // A local agent can read the stored token, so a card must not pass its calls off as the person's own.
    const caller_name = caller.credential === 'stored' ? `${caller.name} (tokenward login)` : caller.name;
    const draft: Draft = {
      ...{ workspace_id: workspace, caller_id, caller_kind: caller.kind, caller_name, person_id },
      ...{ assistant, digest: release.digest, action, input, files, credentials },
      marked_read: facts.marked_reads.includes(action),
      ...{ call_digest, done_before_at: doneBefore(twin, actionFacts(release, call, this.settings)) },
    };
    if (join && call_digest) return this.#openAfter(twin, draft, release);
    const operation = await this.journal.open({ ...draft, idempotency_key: idempotency_key ?? null });
    return idempotency_key ? sameCall(operation, call) : operation;
  }

  #requireUsable({ workspace, assistant }: Release, credentials: Credential[], person: string | null): void {
    if (!person && credentials.some(({ personal }) => personal))
      throw new Problem(
        'forbidden',
        `${assistant} uses each person's own account for this. This key is no person's, and reaches shared accounts only.`,
      );
    const { name: provider, personal } = unconnected(credentials) ?? {};
    if (!provider) return;
    const detail = personal
      ? `The person whom you act for must connect their own ${provider} account first.`
      : `A person must connect ${provider} first.`;
    const url = this.settings.publicUrl + PAGES.connect(workspace, assistant, provider);
    throw new Problem('integration_not_connected', detail, { provider, url });
  }

  /** The same calls that come at once all follow the same twin, so they share a key, and one operation. */
  async #openAfter(twin: Operation | undefined, draft: Draft, release: Release): Promise<Operation> {
    const operation = await this.journal.open({
      ...draft,
      idempotency_key: `${draft.call_digest} after ${twin?.id}`,
    });
    return (await this.#joins(operation, release)) ? operation : this.#openAfter(operation, draft, release);
  }

  /** After another write, the same one again may be meant: on, off, and on. */
  async #joins(twin: Operation, release: Release): Promise<boolean> {
    if (isOpen(twin)) return true;
    // A repeat is judged by how things stood when it was sent.
    const facts = { ...actionFacts(release, twin, this.settings), now: this.freezes.earliestSending() };
    if (!isFreshRepeat(twin, facts)) return false;
    // A person who is asked again is told that it was just done.
    const asks = actionOf(release, twin.action).human_requests.some(isAuthorization);
    const isSeen = asks || (facts.planned && (await this.rules.covering(twin, 'allow')).length === 0);
    if (isSeen) return false;
    const writers = release.contract.actions
      .filter(({ effect }) => effect === 'mutating')
      .map(({ id }) => id);
    return !(await this.operations.isFollowed(twin, writers, new Date(facts.now)));
  }
}

function sameCall(operation: Operation, { assistant, action, input }: NewOperation): Operation {
  // Compared only as deep as the saved input goes, since this one has not been validated.
  const same =
    operation.assistant === assistant &&
    operation.action === action &&
    isDeepStrictEqual(JSON.parse(operation.input), input);
  if (same) return operation;
  throw new Problem('idempotency_key_reused', 'This Idempotency-Key was used with another body.', {
    operation: operation.id,
  });
}
