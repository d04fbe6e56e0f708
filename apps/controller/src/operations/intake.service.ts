import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { type ActionContract, isAuthorization } from '@tokenward/contracts';
import { canonicalJson, validateValue } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { LRUCache } from 'lru-cache';
import { Assistants } from '../assistants/assistants.service.js';
import { actionOf, notInstalled, type Release } from '../assistants/release.js';
import { credentialsFor, unconnected } from '../connections/holdings.js';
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
import { type IntakeFacts, OperationsRepository, type Origin } from './operations.repository.js';
import type { NewOperation } from './operations.schema.js';
import { callDigest, doneBefore, isFreshRepeat, isOpen, isRepeatable } from './repeats.js';

interface Join {
  /** When the call was read from its socket. */
  received: number;
}

/** How a repeated call is known. */
interface Repeats {
  idempotency_key?: string;
  /** For a model, which sends no key: a repeat of a call is the same operation, by the rules of `repeats.ts`. */
  join?: Join;
  /** An earlier try of this very call was counted against the key's rate limit. */
  counted?: boolean;
}

/** The first step of every call: checks it, and has the journal open an operation for it. */
@Injectable()
export class Intake {
  readonly #lastFacts = new LRUCache<string, IntakeFacts>({ max: 5_000 });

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
    const origin = {
      workspace_id: caller.workspace,
      assistant,
      caller_id: caller.id,
      person_id: personOf(caller),
    };
    if (!mayCall(caller, assistant, action))
      throw new Problem('forbidden', `This key may not call ${assistant}/${action}.`);
    const earlier =
      idempotency_key && (await this.operations.findByKey(caller.workspace, caller.id, idempotency_key));
    if (earlier) return sameCall(earlier, call);
    if (!counted) await this.keys.countRequest(caller);

    const operation =
      (await this.#openRead(caller, call, origin, idempotency_key)) ??
      (await this.#open(caller, call, origin, { idempotency_key, join }));
    return idempotency_key ? sameCall(operation, call) : operation;
  }

  /**
   * Opens a read in one statement, on the facts of the caller's last call. The statement checks that they still hold.
   * If they do not, or if they would refuse the call, it gives nothing, and fresh facts decide.
   */
  async #openRead(
    caller: Caller,
    call: NewOperation,
    origin: Origin,
    idempotency_key?: string,
  ): Promise<Operation | undefined> {
    const facts = this.#lastFacts.get(factsKey(origin));
    const release = facts && (await this.#release(origin, facts).catch(() => undefined));
    const contract = release?.contract.actions.find(({ id }) => id === call.action);
    if (!facts || !release || !contract || !isRepeatable(contract) || contract.input_files.length > 0)
      return undefined;
    const checked = validateValue(contract.input_schema, call.input, 'input');
    const draft =
      checked.ok && draftOf(caller, origin, release, contract, facts, canonicalJson(checked.value));
    if (!draft || this.#whyUnusable(draft)) return undefined;
    const premise = { json: facts.json, queueLimit: this.settings.queueLimit };
    return this.journal.openIf(Object.assign(draft, { idempotency_key }), premise);
  }

  async #open(
    caller: Caller,
    call: NewOperation,
    origin: Origin,
    { idempotency_key, join }: Repeats,
  ): Promise<Operation> {
    const facts = await this.operations.intakeFacts(origin);
    if (!facts) throw notInstalled(call.assistant);
    if (facts.paused)
      throw new Problem('paused', `An owner has paused ${call.assistant}, or this whole workspace.`);
    this.#lastFacts.set(factsKey(origin), facts);
    const release = await this.#release(origin, facts);
    const contract = actionOf(release, call.action);
    const checked = validateValue(contract.input_schema, call.input, 'input');
    if (!checked.ok) throw new Problem('invalid_input', checked.problem);
    const plain = draftOf(caller, origin, release, contract, facts, canonicalJson(checked.value));

    const call_digest = isRepeatable(contract) ? null : callDigest(plain);
    const twin = call_digest ? await this.operations.findLatestCall(call_digest) : undefined;
    if (join && twin && (await this.#joins(twin, release, join))) return twin;

    const refusal = this.#whyUnusable(plain);
    if (refusal) throw refusal;
    if (facts.unfinished >= this.settings.queueLimit)
      throw new Problem('queue_full', 'You have too many unfinished operations.', { retry_after: 1 });
    const files = await Promise.all(
      contract.input_files
        .map((name) => checked.value[name])
        .filter((id) => typeof id === 'string')
        .map((id) => this.files.use(caller, id)),
    );
    const done_before_at = doneBefore(twin, actionFacts(release, call, this.settings));
    const draft: Draft = { ...plain, files, call_digest, done_before_at };
    if (join && call_digest) return this.#openAfter(twin, draft, release, join);
    return this.journal.open({ ...draft, idempotency_key: idempotency_key ?? null });
  }

  #release({ workspace_id, assistant }: Origin, { digest, marked_reads }: IntakeFacts): Promise<Release> {
    return this.assistants.release({ workspace_id, assistant, digest }, marked_reads);
  }

  #whyUnusable({ workspace_id, assistant, credentials, person_id }: Draft): Problem | undefined {
    if (!person_id && credentials.some(({ personal }) => personal))
      return new Problem(
        'forbidden',
        `${assistant} uses each person's own account for this. This key is no person's, and reaches shared accounts only.`,
      );
    const { name: provider, personal } = unconnected(credentials) ?? {};
    if (!provider) return undefined;
    const detail = personal
      ? `The person whom you act for must connect their own ${provider} account first.`
      : `A person must connect ${provider} first.`;
    const url = this.settings.publicUrl + PAGES.connect(workspace_id, assistant, provider);
    return new Problem('integration_not_connected', detail, { provider, url });
  }

  /** The same calls that come at once all follow the same twin, so they share a key, and one operation. */
  async #openAfter(
    twin: Operation | undefined,
    draft: Draft,
    release: Release,
    join: Join,
  ): Promise<Operation> {
    const operation = await this.journal.open({
      ...draft,
      idempotency_key: `${draft.call_digest} after ${twin?.id}`,
    });
    return (await this.#joins(operation, release, join))
      ? operation
      : this.#openAfter(operation, draft, release, join);
  }

  /** After another write, the same one again may be meant: on, off, and on. */
  async #joins(twin: Operation, release: Release, { received }: Join): Promise<boolean> {
    if (isOpen(twin)) return true;
    // A repeat is judged by how things stood when it was sent.
    const sent = this.freezes.earliestSending(received);
    const facts = { ...actionFacts(release, twin, this.settings), now: sent ?? Date.now() };
    if (!isFreshRepeat(twin, facts)) return false;
    // A person who is asked again is told that it was just done.
    const asks = actionOf(release, twin.action).human_requests.some(isAuthorization);
    const isSeen = asks || (facts.planned && (await this.rules.covering(twin, 'allow')).length === 0);
    if (isSeen) return false;
    const writers = release.contract.actions
      .filter(({ effect }) => effect === 'mutating')
      .map(({ id }) => id);
    return !(await this.operations.isFollowed(twin, writers, sent ? new Date(sent) : undefined));
  }
}

const factsKey = ({ workspace_id, assistant, person_id }: Origin): string =>
  `${workspace_id} ${assistant} ${person_id}`;

function draftOf(
  caller: Caller,
  origin: Origin,
  release: Release,
  action: ActionContract,
  facts: IntakeFacts,
  input: string,
): Draft {
  // A local agent can read the stored token, so a card must not pass its calls off as the person's own.
  const caller_name = caller.credential === 'stored' ? `${caller.name} (tokenward login)` : caller.name;
  return {
    workspace_id: origin.workspace_id,
    assistant: origin.assistant,
    caller_id: origin.caller_id,
    person_id: origin.person_id,
    caller_kind: caller.kind,
    caller_name,
    digest: release.digest,
    action: action.id,
    input,
    credentials: credentialsFor(release.manifest, action, facts),
    marked_read: facts.marked_reads.includes(action.id),
  };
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
