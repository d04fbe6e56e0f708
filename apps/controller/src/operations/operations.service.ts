import { Injectable } from '@nestjs/common';
import { by, isLive } from '@tokenward/contracts';
import type { Language } from '@tokenward/schemas';
import { Assistants } from '../assistants/assistants.service.js';
import { type Caller, type Page, page, visibleTo } from '../platform/http/index.js';
import { Settings } from '../platform/settings.js';
import { Waiters } from '../platform/waiters.service.js';
import { Journal, noSuchOperation } from './journal.service.js';
import type { Operation } from './operation.js';
import { OperationsRepository } from './operations.repository.js';
import type * as api from './operations.schema.js';
import { operationView, requestView, summaryView } from './views.js';

/** Operations, as far as a caller may see them. */
@Injectable()
export class Operations {
  constructor(
    private readonly settings: Settings,
    private readonly waiters: Waiters,
    private readonly assistants: Assistants,
    private readonly operations: OperationsRepository,
    private readonly journal: Journal,
  ) {}

  async find(caller: Caller, id: string): Promise<Operation> {
    const operation = await this.operations.find(id);
    const { workspace_id, caller_id = operation?.caller_id } = visibleTo(caller);
    if (operation?.workspace_id !== workspace_id || operation.caller_id !== caller_id)
      throw noSuchOperation();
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
    const reason = `It was cancelled by ${caller.kind === 'agent' ? 'the agent' : 'a person'}.`;
    const event = { type: 'cancelled', reason, details: by(caller) } as const;
    return (await this.journal.apply(await this.find(caller, id), event)).operation;
  }

  async view(operation: Operation, language: Language = 'en'): Promise<api.Operation> {
    const release = await this.assistants.release(operation.workspace_id, operation.digest);
    return operationView(operation, requestView(operation, release, language, this.settings.publicUrl));
  }

  list(
    caller: Caller,
    { cursor, limit, ...filter }: api.OperationQuery,
  ): Promise<Page<api.OperationSummary>> {
    const [ms, id] = cursor?.split('_') ?? [];
    const last = id ? { created_at: new Date(Number(ms)), id } : undefined;
    const read = async (take: number) =>
      (await this.operations.list({ ...filter, ...visibleTo(caller) }, last, take)).map(summaryView);
    return page(limit, read, (item) => `${Date.parse(item.created_at)}_${item.id}`);
  }
}
