import { Controller, Param, Query } from '@nestjs/common';
import { type AuditEvent as Row, Database } from '@tokenward/database';
import { listOf, type Page, page } from '../http/paging.js';
import { Route, WORKSPACE } from '../http/route.js';
import { Settings } from '../settings.js';
import { AuditLog } from './audit-log.js';
import { AuditEntry, AuditQuery, Verification } from './audit.api.js';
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
      return rows.map(view);
    };
    return page(query.limit, read, ({ sequence }) => String(sequence));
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

function view({ id, sequence, type, at, operation_id, workspace_id, details, hash }: Row): AuditEntry {
  return {
    id,
    sequence: Number(sequence),
    type,
    at: at.toISOString(),
    operation_id,
    workspace: workspace_id,
    details: JSON.parse(details),
    hash,
  };
}
