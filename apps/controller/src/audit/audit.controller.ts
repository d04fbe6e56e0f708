import { Controller, Query, Req } from '@nestjs/common';
import { INSTALLATION_LOG } from '@tokenward/contracts';
import type { FastifyRequest } from 'fastify';
import {
  type Caller,
  From,
  listOf,
  LONGEST_WAIT_S,
  Route,
  pageOf,
  type PageQuery,
  waitMsOf,
} from '../platform/http/index.js';
import { AuditPage, AuditQuery, ExportQuery, Hour, Verification } from './audit.schema.js';
import { AuditLog } from './audit.service.js';
import { download } from './download.js';
import { type Reader, readerOf } from './reader.js';

const LIST = {
  summary: 'List or follow audit events',
  headers: {
    Prefer: `\`wait=SECONDS\` holds an empty page, for ${LONGEST_WAIT_S} s at most, until an event comes. Not with \`order=newest\`.`,
  },
  query: AuditQuery,
  reply: AuditPage,
};
const EXPORT = { summary: 'Export the audit log', query: ExportQuery };
const VERIFY = { summary: 'Verify the audit chain', reply: Verification };

/** Each workspace has a log, and so has the installation. */
@Controller()
export class AuditController {
  constructor(private readonly log: AuditLog) {}

  @Route('GET W/audit', 'audit.read', LIST)
  list(@Req() request: FastifyRequest, @From() caller: Caller, @Query() query: AuditQuery) {
    return this.#list(request, caller, query, readerOf);
  }

  @Route('GET W/audit/export', 'audit.read', EXPORT)
  export(@From() caller: Caller, @Query() query: ExportQuery) {
    return download(caller.workspace, this.log.entries(readerOf(caller)), query);
  }

  @Route('POST W/audit/verify', 'audit.read', VERIFY)
  verify(@From() { workspace }: Caller) {
    return this.log.verify(workspace);
  }

  @Route('GET /v1/audit', 'installation.read', LIST)
  listInstallation(@Req() request: FastifyRequest, @From() caller: Caller, @Query() query: AuditQuery) {
    return this.#list(request, caller, query, () => ({ chain: INSTALLATION_LOG }));
  }

  @Route('GET /v1/audit/export', 'installation.read', EXPORT)
  exportInstallation(@Query() query: ExportQuery) {
    return download('installation', this.log.entries({ chain: INSTALLATION_LOG }), query);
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

  async #list(
    request: FastifyRequest,
    caller: Caller,
    query: AuditQuery,
    readerFor: (caller: Caller) => Reader,
  ) {
    const [reader, ms] = [readerFor(caller), waitMsOf(request)];
    if (ms === 0 || query.order === 'newest') return this.log.list(reader, query);
    const page = await this.log.wait(reader, query, ms, () => request.socket.destroyed);
    // Meanwhile a key may have been revoked, or an owner may have become a member.
    const now = readerFor(await request.admitAgain());
    return now.person === reader.person ? page : this.log.list(now, query);
  }
}
