import type { Writable } from 'node:stream';
import { Controller, Param, Query, StreamableFile } from '@nestjs/common';
import { Database } from '@tokenward/database';
import { listOf, type Page, page, whole } from '../http/paging.js';
import { Route, WORKSPACE } from '../http/route.js';
import { Settings } from '../settings.js';
import { lastDay } from './activity.js';
import { AuditLog } from './audit-log.js';
import { AuditEntry, AuditQuery, ExportQuery, Hour, Verification } from './audit.api.js';
import { entryView, exportChain, MEDIA_TYPES } from './export.js';
import { verifyChain } from './verify.js';

@Controller()
export class AuditController {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly audit: AuditLog,
  ) {}

  @Route('GET', `${WORKSPACE}/audit`, {
    who: 'person',
    summary: 'List audit events',
    query: AuditQuery,
    reply: listOf(AuditEntry),
  })
  async list(
    @Param('workspace') workspace_id: string,
    @Query() query: AuditQuery,
  ): Promise<Page<AuditEntry>> {
    await this.audit.caughtUp(workspace_id);
    const newest = query.order === 'newest';
    const cursor = query.cursor === undefined ? undefined : Number(query.cursor);
    const read = async (take: number): Promise<AuditEntry[]> => {
      const rows = await this.db.auditEvent.findMany({
        where: {
          workspace_id,
          operation_id: query.operation,
          type: query.type,
          sequence: newest ? { lt: cursor } : { gt: cursor },
        },
        orderBy: { sequence: newest ? 'desc' : 'asc' },
        take,
      });
      return rows.map(entryView);
    };
    return page(query.limit, read, ({ sequence }) => String(sequence));
  }

  @Route('GET', `${WORKSPACE}/activity`, {
    who: 'person',
    summary: 'Provider calls in each of the last 24 hours',
    reply: listOf(Hour),
  })
  async activity(@Param('workspace') workspace: string): Promise<Page<Hour>> {
    return whole(await lastDay(this.db, workspace));
  }

  @Route('GET', `${WORKSPACE}/audit/export`, {
    who: 'person',
    summary: 'Export the whole audit log',
    query: ExportQuery,
  })
  async export(
    @Param('workspace') workspace: string,
    @Query() { format = 'jsonl' }: ExportQuery,
  ): Promise<StreamableFile> {
    await this.audit.caughtUp(workspace);
    const disposition = `attachment; filename="audit-${workspace}.${format}"`;
    return (
      new StreamableFile(exportChain(this.db, workspace, format), { type: MEDIA_TYPES[format], disposition })
        // A file that is cut short must not look whole.
        .setErrorHandler((_error, response) => (response as unknown as Writable).destroy())
    );
  }

  @Route('POST', `${WORKSPACE}/audit/verify`, {
    who: 'person',
    summary: 'Verify the audit chain',
    reply: Verification,
  })
  async verify(@Param('workspace') workspace: string): Promise<Verification> {
    await this.audit.caughtUp(workspace);
    return verifyChain(this.db, this.settings.auditKey, workspace);
  }
}
