import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type AuditEvent, isLive } from '@tokenward/contracts';
import { Database, outageOf } from '@tokenward/database';
import { aboutOperation, Problem, retry } from '@tokenward/service';
import { LRUCache } from 'lru-cache';
import { Assistants } from '../assistants/assistants.service.js';
import { Settings } from '../platform/settings.js';
import { Waiters } from '../platform/waiters.service.js';
import { Rules } from '../rules/rules.service.js';
import { Dispatcher } from './dispatcher.service.js';
import { type Change, eventsOf, type Facts, type OperationEvent, type Premise } from './events.js';
import { actionFacts } from './facts.js';
import { inboxTopic } from './inbox.service.js';
import { Metrics } from './metrics.service.js';
import type { Draft, Operation } from './operation.js';
import { OperationsRepository } from './operations.repository.js';
import { accept, transition } from './transition.js';
import { Writes } from './writes.service.js';

const CACHE = {
  max: 5_000,
  maxSize: 16 * 1024 * 1024,
  sizeCalculation: ({ input, calls }: Operation) => input.length + 500 * calls.length,
};

export const noSuchOperation = (): Problem => new Problem('not_found', 'There is no such operation.');

/**
 * Applies events to operations: decides with `transition`, and saves only over the version that it decided on. So a
 * claim, a result, an answer, the sweeper and a cancellation compete on the row, and exactly one wins.
 */
@Injectable()
export class Journal {
  /** The live operations as this Controller last saved them. One that is out of date costs only a second try. */
  readonly #live = new LRUCache<string, Operation>(CACHE);

  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly waiters: Waiters,
    private readonly assistants: Assistants,
    private readonly rules: Rules,
    private readonly operations: OperationsRepository,
    private readonly writes: Writes,
    private readonly dispatcher: Dispatcher,
    private readonly metrics: Metrics,
  ) {}

  /** Saves a new operation and queues its first attempt. If its idempotency key is taken, gives the one that has it. */
  async open(draft: Draft): Promise<Operation> {
    const { workspace_id, caller_id, idempotency_key } = draft;
    return (
      (await this.openIf(draft)) ??
      (await this.operations.findByKey(workspace_id, caller_id, idempotency_key ?? '')) ??
      this.open(draft)
    );
  }

  /** Like `open`, but gives nothing if the idempotency key is taken or the premise does not hold. */
  async openIf(draft: Draft, premise?: Premise): Promise<Operation | undefined> {
    const release = await this.assistants.release(draft);
    const change = accept(randomUUID(), draft, actionFacts(release, draft, this.settings));
    if (!(await this.#insert(Object.assign(change, { premise })))) return undefined;
    this.#live.set(change.next.id, change.next);
    await this.dispatcher.send(change.next);
    return change.next;
  }

  /** The operation, in this attempt or a later one. It may be out of date otherwise. */
  async during(id: string, attempt: number): Promise<Operation | undefined> {
    const cached = this.#live.get(id);
    return cached?.attempt === attempt ? cached : this.operations.find(id);
  }

  /**
   * Gives the operation as it now is, and the change if there was one. `known` is any earlier reading of it. `fromTeam`
   * are events that led here, which are audited whether or not anything changes.
   */
  async apply(
    known: Operation,
    event: OperationEvent,
    fromTeam: AuditEvent[] = [],
  ): Promise<{ operation: Operation; change?: Change }> {
    for (let operation = known; ; operation = await this.read(known.id)) {
      const change = transition(operation, event, await this.#factsFor(operation, event));
      if (change) {
        const { next } = change;
        if (!(await this.operations.save(change, [...fromTeam, ...eventsOf(change)], operation))) continue;
        this.#announce(operation, next);
        if (change.followUp === 'dispatch') await this.dispatcher.send(next);
        return { operation: next, change };
      }
      if (operation === known) continue;
      await this.db.record(...fromTeam);
      return { operation };
    }
  }

  applyTo(id: string, event: OperationEvent): ReturnType<Journal['apply']> {
    return this.read(id)
      .then((known) => this.apply(known, event))
      .catch(aboutOperation(id));
  }

  /** Comes after a key, a person, an Assistant or a connection has gone. What it misses is refused at its next step. */
  async cancelWithdrawn(workspace: string, only?: 'waiting'): Promise<void> {
    for (const { id, reason } of await this.operations.allWithdrawn(workspace))
      if (!only || (await this.read(id)).status === only)
        await this.applyTo(id, { type: 'cancelled', reason });
  }

  /** A connection that breaks may have committed. The caller must learn which, or it would call again. */
  async #insert(change: Change): Promise<boolean> {
    const [{ id }, events] = [change.next, eventsOf(change)];
    const save = (): Promise<boolean> => this.operations.save(change, events);
    return save().catch((error: unknown) => {
      if (outageOf(error) !== 'down') throw error;
      return retry(async () => (await save()) || (await this.operations.find(id)) !== undefined).catch(() => {
        const detail = `The database does not answer, and may have accepted this as the operation ${id}. Look for that before calling again.`;
        throw new Problem('unavailable', detail, { operation_id: id });
      });
    });
  }

  async read(id: string): Promise<Operation> {
    const operation = await this.operations.find(id);
    if (!operation) throw noSuchOperation();
    return operation;
  }

  async #factsFor(operation: Operation, event: OperationEvent): Promise<Facts> {
    const release = await this.assistants.release(operation);
    const outcome = event.type === 'ended' ? event.outcome : undefined;
    // Nothing can be sent on the strength of these two, which are the most frequent, so they are spared this query.
    const isSpared = outcome?.type === 'result' || event.type === 'replied';
    const [withdrawn, decision] = await Promise.all([
      isSpared ? undefined : this.operations.whyWithdrawn(operation.id),
      this.#decision(operation, event),
    ]);
    return { ...actionFacts(release, operation, this.settings), withdrawn, decision };
  }

  async #decision(operation: Operation, event: OperationEvent): Promise<Facts['decision']> {
    if (event.type === 'ended' && event.outcome.type === 'plan') {
      const { writes } = event.outcome.plan;
      return this.rules.decide(operation, async () => writes.map(({ request }) => request));
    }
    if (event.type !== 'claimed' || !event.write.key) return undefined;
    // A deny rule that was made since the plan came still wins: over all of it, if the attempt has sent none.
    const unsent = operation.calls.filter(
      ({ key, state }) => state === 'approved' && (!operation.claimed_by || key === event.write.key),
    );
    return this.rules.decide(operation, () => this.writes.requests(operation, unsent), 'deny');
  }

  #announce(previous: Operation, next: Operation): void {
    if (isLive(next.status)) this.#live.set(next.id, next);
    else this.#live.delete(next.id);
    if (next.status === previous.status) return;
    if ([previous, next].some(({ status }) => status === 'waiting' || status === 'uncertain'))
      this.waiters.wakeAll(inboxTopic(next.workspace_id));
    this.waiters.wake(next.id, next);
    // The waiting caller is answered first.
    setImmediate(() => this.metrics.noteStatus(next));
  }
}
