import { Controller, Query } from '@nestjs/common';
import { type Caller, From, listOf, Route, whole } from '../platform/http/index.js';
import { AuditEntry, AuditQuery, ExportQuery, Hour, Verification } from './audit.schema.js';
import { AuditLog } from './audit.service.js';
import { download } from './download.js';

const LIST = { summary: 'List audit events', query: AuditQuery, reply: listOf(AuditEntry) };
const EXPORT = { summary: 'Export the whole audit log', query: ExportQuery };
const VERIFY = { summary: 'Verify the audit chain', reply: Verification };

@Controller()
export class AuditController {
  constructor(private readonly log: AuditLog) {}

  @Route('GET W/audit', 'workspace.read', LIST)
  list(@From() { workspace }: Caller, @Query() query: AuditQuery) {
    return this.log.list(workspace, query);
  }

  @Route('GET W/audit/export', 'workspace.read', EXPORT)
  export(@From() { workspace }: Caller, @Query() query: ExportQuery) {
    return download(workspace, this.log.entries(workspace), query);
  }

  @Route('POST W/audit/verify', 'workspace.read', VERIFY)
  verify(@From() { workspace }: Caller) {
    return this.log.verify(workspace);
  }

  @Route('GET W/activity', 'workspace.read', {
    summary: 'Provider calls in each of the last 24 hours',
    reply: listOf(Hour),
  })
  async activity(@From() { workspace }: Caller) {
    return whole(await this.log.lastDay(workspace));
  }
}
