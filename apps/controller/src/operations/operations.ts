import { Injectable } from '@nestjs/common';
import { isLive } from '@tokenward/contracts';
import { Database, type Operation as Row } from '@tokenward/database';
import type { Language } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { Assistants } from '../assistants/assistants.js';
import { type Caller, visibleTo } from '../http/caller.js';
import { PAGES } from '../links.js';
import { Settings } from '../settings.js';
import { Waiters } from '../waiters.js';
import { requestOf } from './columns.js';
import type { Operation, OperationQuery, OperationSummary } from './operations.api.js';
import { operationView, requestView, summaryView } from './view.js';

/** Reads operations, as far as a caller may see them. */
@Injectable()
export class Operations {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly assistants: Assistants,
    private readonly waiters: Waiters,
  ) {}

  async find(caller: Caller, workspace: string, id: string): Promise<Row> {
    const row = await this.db.operation.findUnique({ where: { id, ...visibleTo(caller, workspace) } });
    if (!row) throw new Problem('not_found', 'There is no such operation.');
    return row;
  }

  /** The operation once it is `done`, by default neither queued nor running, or as it is after `ms`. */
  async wait(
    caller: Caller,
    row: Row,
    ms: number,
    done = ({ status }: Row): boolean => !isLive(status),
  ): Promise<Row> {
    return this.waiters.until(row.id, row, ms, () => this.find(caller, row.workspace_id, row.id), done);
  }

  async view(row: Row, language: Language): Promise<Operation> {
    const request = requestOf(row);
    if (!request) return operationView(row, undefined);
    const url = this.settings.publicUrl + PAGES.operation(row.workspace_id, row.id);
    const release = await this.assistants.release(row.workspace_id, row.digest);
    return operationView(row, requestView(row, request, release, language, url));
  }

  async list(
    caller: Caller,
    workspace: string,
    { status, assistant, action, cursor }: OperationQuery,
    take: number,
  ): Promise<OperationSummary[]> {
    const rows = await this.db.operation.findMany({
      omit: { input: true, result: true, answers: true, request: true },
      where: { ...visibleTo(caller, workspace), status, assistant, action },
      orderBy: [{ created_at: 'desc' }, { id: 'desc' }],
      ...(cursor && { cursor: { id: cursor, ...visibleTo(caller, workspace) }, skip: 1 }),
      take,
    });
    return rows.map(summaryView);
  }
}
