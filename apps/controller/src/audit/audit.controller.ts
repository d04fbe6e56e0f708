import { Controller, Query } from '@nestjs/common';
import { INSTALLATION_LOG } from '@tokenward/contracts';
import { type Caller, From, listOf, Route, pageOf, type PageQuery } from '../platform/http/index.js';
import { AuditEntry, AuditQuery, ExportQuery, Hour, Verification } from './audit.schema.js';
import { AuditLog } from './audit.service.js';
import { download } from './download.js';

const LIST = { summary: 'List audit events', ...listOf(AuditEntry, AuditQuery) };
const EXPORT = { summary: 'Export the whole audit log', query: ExportQuery };
const VERIFY = { summary: 'Verify the audit chain', reply: Verification };

/** Each workspace has a log, and so has the installation. */
@Controller()
export class AuditController {
  constructor(private readonly log: AuditLog) {}

  @Route('GET W/audit', 'audit.read', LIST)
  list(@From() { workspace }: Caller, @Query() query: AuditQuery) {
    return this.log.list(workspace, query);
  }

  @Route('GET W/audit/export', 'audit.read', EXPORT)
  export(@From() { workspace }: Caller, @Query() query: ExportQuery) {
    return download(workspace, this.log.entries(workspace), query);
  }

  @Route('POST W/audit/verify', 'audit.read', VERIFY)
  verify(@From() { workspace }: Caller) {
    return this.log.verify(workspace);
  }

  @Route('GET /v1/audit', 'installation.read', LIST)
  listInstallation(@Query() query: AuditQuery) {
    return this.log.list(INSTALLATION_LOG, query);
  }

  @Route('GET /v1/audit/export', 'installation.read', EXPORT)
  exportInstallation(@Query() query: ExportQuery) {
    return download('installation', this.log.entries(INSTALLATION_LOG), query);
  }

  @Route('POST /v1/audit/verify', 'installation.read', VERIFY)
  verifyInstallation() {
    return this.log.verify(INSTALLATION_LOG);
  }

  @Route('GET W/activity', 'workspace.read', {
    summary: 'Provider calls in each of the last 24 hours',
    ...listOf(Hour),
  })
  async activity(@From() { workspace }: Caller, @Query() query: PageQuery) {
    return pageOf(await this.log.lastDay(workspace), query, ({ at }) => at);
  }
}
