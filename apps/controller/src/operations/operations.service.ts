import { Injectable } from '@nestjs/common';
import { by, isLive } from '@tokenward/contracts';
import type { Prisma } from '@tokenward/database';
import type { Language } from '@tokenward/schemas';
import { Assistants } from '../assistants/assistants.service.js';
import { Credentials } from '../connections/credentials.service.js';
import { People } from '../identity/people.service.js';
import { between, containing } from '../platform/filters.js';
import { type Caller, type Page, page } from '../platform/http/index.js';
import { Settings } from '../platform/settings.js';
import { Waiters } from '../platform/waiters.service.js';
import { isVisible, isWithheld } from './access.js';
import { Journal, noSuchOperation } from './journal.service.js';
import type { Operation, Summary } from './operation.js';
import { HistoryRepository } from './history.repository.js';
import { OperationsRepository } from './operations.repository.js';
import type * as api from './operations.schema.js';
import { answered, answerView, operationView, requestView, summaryView, withheldView } from './views.js';
import { notTheirs, Visibility } from './visibility.service.js';
import { Writes } from './writes.service.js';

/** Operations, as far as a caller may see them. */
@Injectable()
export class Operations {
  constructor(
    private readonly settings: Settings,
    private readonly waiters: Waiters,
    private readonly people: People,
    private readonly assistants: Assistants,
    private readonly operations: OperationsRepository,
    private readonly history: HistoryRepository,
    private readonly credentials: Credentials,
    private readonly visibility: Visibility,
    private readonly writes: Writes,
    private readonly journal: Journal,
  ) {}

  /** It may be one that `isWithheld` from the caller. */
  async find(caller: Caller, id: string): Promise<Operation> {
    const operation = await this.operations.find(id);
    if (operation && isVisible(caller, operation)) return operation;
    if (operation && isVisible(caller, operation, await this.visibility.approves(caller))) return operation;
    throw noSuchOperation();
  }

  async findWhole(caller: Caller, id: string): Promise<Operation> {
    const operation = await this.find(caller, id);
    if (isWithheld(caller, operation)) throw notTheirs();
    return operation;
  }

  /** The operation once it is `done`, by default neither queued nor running, or as it is after `ms`. */
  wait(
    caller: Caller,
    known: Operation,
    ms: number,
    done = ({ status }: Operation) => !isLive(status),
  ): Promise<Operation> {
    return this.waiters.until(known.id, known, ms, () => this.find(caller, known.id), done);
  }

  async cancel(caller: Caller, id: string): Promise<Operation> {
    const reason = `It was cancelled by ${caller.kind === 'agent' ? 'the agent' : caller.name}.`;
    const event = { type: 'cancelled', reason, details: by(caller) } as const;
    return (await this.journal.apply(await this.find(caller, id), event)).operation;
  }

  async logs(caller: Caller, id: string): Promise<api.Logs> {
    return { items: await this.operations.logs((await this.findWhole(caller, id)).id) };
  }

  async view(operation: Operation, language: Language = 'en'): Promise<api.Operation> {
    const writes = await this.writes.view(operation);
    if (operation.status !== 'waiting') return operationView(operation, writes, undefined);
    const release = await this.assistants.release(operation);
    const accounts = await this.credentials.accounts(release, operation.credentials, language);
    return operationView(
      operation,
      writes,
      requestView(operation, release, { writes, accounts }, language, this.settings.publicUrl),
    );
  }

  async viewFor(caller: Caller, operation: Operation, language: Language): Promise<api.Operation> {
    const view = await this.#shown(caller, operation, language);
    return (await this.#naming(caller, [operation]))(operation, view);
  }

  /** Keys' names repeat, as each MCP client's is its own, so people are also told whose a key is. */
  async #naming(caller: Caller, rows: Summary[]) {
    const ownerOf = ({ caller_kind, person_id }: Summary) => (caller_kind === 'agent' ? person_id : null);
    const emails = await this.people.emailsOf(caller.kind === 'person' ? rows.map(ownerOf) : []);
    return <View extends api.OperationSummary>(row: Summary, view: View): View => ({
      ...view,
      caller: { ...view.caller, person: emails.get(ownerOf(row)) },
    });
  }

  async #shown(caller: Caller, operation: Operation, language: Language): Promise<api.Operation> {
    if (isWithheld(caller, operation))
      return { ...withheldView(operationView(operation, [], undefined)), input: {}, writes: [] };
    const view = await this.view(operation, language);
    if (caller.kind !== 'person') return view;
    if (view.request) Object.assign(view.request, await this.visibility.whoAnswers(caller, operation));
    // An Action chooses what it tells the agent of a person's answers, so only people are shown them.
    const given = answered(operation);
    if (given.length === 0) return view;
    const release = await this.assistants.release(operation);
    return { ...view, answers: given.map((answer) => answerView(answer, release, language)) };
  }

  async list(
    caller: Caller,
    { cursor, limit, order, withheld, ...filter }: api.OperationQuery,
  ): Promise<Page<api.OperationSummary>> {
    const [ms, id] = cursor?.split('_') ?? [];
    const last = id ? { created_at: new Date(Number(ms)), id } : undefined;
    const { whole, withheld: others } = await this.visibility.scopes(caller);
    // It narrows nothing more, but has an index.
    const person = { person_id: filter.caller && (await this.people.behind(filter.caller)) };
    const scopes = [
      ...whole.map((scope) => ({ AND: [scope, person, whereOf(filter, true)] })),
      ...(withheld === 'false' ? [] : others).map((scope) => ({
        AND: [scope, person, whereOf(filter, false)],
      })),
    ];
    const read = async (take: number) => {
      const rows = await this.history.list(scopes, last, take, order);
      const [written, named] = await Promise.all([
        this.history.digests(rows.map((row) => row.id)),
        this.#naming(caller, rows),
      ]);
      return rows.map((row) => {
        const summary = summaryView(row, written(row.id));
        return named(row, isWithheld(caller, row) ? withheldView(summary) : summary);
      });
    };
    return page(limit, read, (item) => `${Date.parse(item.created_at)}_${item.id}`);
  }
}

/** A search that looked into what is withheld would give it away letter by letter. */
function whereOf(
  { caller, since, until, wrote, q, ...equal }: api.OperationQuery,
  seesContent: boolean,
): Prisma.OperationWhereInput {
  const written: Prisma.OperationCallWhereInput = { state: { in: ['sent', 'unknown'] } };
  const text = containing(q);
  const names = [{ assistant: text }, { action: text }, { caller_name: text }];
  const content = [{ input: text }, { calls: { some: { OR: [{ title: text }, { path: text }] } } }];
  return {
    ...{ ...equal, caller_id: caller, created_at: between(since, until) },
    calls: wrote && (wrote === 'true' ? { some: written } : { none: written }),
    OR: text.contains ? [...names, ...(seesContent ? content : [])] : undefined,
  };
}
