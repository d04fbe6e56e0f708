import { Body, Controller, Param } from '@nestjs/common';
import { auditEvent } from '@tokenward/contracts';
import { Database, type Role } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import Type from 'typebox';
import { AuditLog } from '../audit/audit-log.js';
import { From, type PersonCaller } from '../http/caller.js';
import { listOf, type Page, whole } from '../http/paging.js';
import { Route, WORKSPACE } from '../http/route.js';
import { PAGES } from '../links.js';
import { Journal } from '../operations/journal.js';
import { Invitations } from '../people/invitations.js';
import { AsRole, Invitation, Member } from '../people/people.api.js';
import { Settings } from '../settings.js';

interface MemberPath {
  workspace: string;
  id: string;
}

@Controller()
export class MembersController {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly invitations: Invitations,
    private readonly journal: Journal,
  ) {}

  @Route('GET', `${WORKSPACE}/people`, {
    who: 'person',
    summary: "List the workspace's people",
    reply: listOf(Member),
  })
  async list(@Param('workspace') workspace_id: string): Promise<Page<Member>> {
    const rows = await this.db.membership.findMany({
      where: { workspace_id },
      include: { person: true },
      orderBy: { person: { email: 'asc' } },
    });
    return whole(rows.map(({ person, role }) => ({ id: person.id, email: person.email, role })));
  }

  @Route('PUT', `${WORKSPACE}/people/:id`, {
    who: 'owner',
    summary: "Change a person's role",
    body: AsRole,
    status: 204,
  })
  async setRole(
    @From() caller: PersonCaller,
    @Param() { workspace, id }: MemberPath,
    @Body() { role }: AsRole,
  ): Promise<void> {
    await this.change(workspace, id, role);
    await this.audit.append([
      auditEvent(workspace, 'person.role_changed', { actor: caller.id, person: id, role }),
    ]);
  }

  @Route('DELETE', `${WORKSPACE}/people/:id`, { who: 'owner', summary: 'Remove a person', status: 204 })
  async remove(@From() caller: PersonCaller, @Param() { workspace, id }: MemberPath): Promise<void> {
    await this.change(workspace, id, undefined);
    await this.audit.append([auditEvent(workspace, 'person.removed', { actor: caller.id, person: id })]);
    await this.journal.cancel(
      { workspace_id: workspace, caller_id: id },
      'The person who started it was removed.',
    );
  }

  @Route('POST', `${WORKSPACE}/invitations`, {
    who: 'owner',
    summary: 'Make a link that lets one person in',
    body: AsRole,
    status: 201,
    reply: Type.Object({
      url: Type.String({ description: 'Shown only here. It works once, for three days.' }),
    }),
  })
  async invite(
    @From() caller: PersonCaller,
    @Param('workspace') workspace_id: string,
    @Body() { role }: AsRole,
  ): Promise<{ url: string }> {
    const token = await this.invitations.create({
      workspace_id,
      role,
      operator: false,
      created_by: caller.id,
    });
    await this.audit.append([auditEvent(workspace_id, 'person.invited', { actor: caller.id, role })]);
    return { url: this.settings.publicUrl + PAGES.invitation(token) };
  }

  @Route('GET', `${WORKSPACE}/invitations`, {
    who: 'owner',
    summary: 'List the open invitations',
    reply: listOf(Invitation),
  })
  async invited(@Param('workspace') workspace_id: string): Promise<Page<Invitation>> {
    const rows = await this.db.invitation.findMany({
      where: { workspace_id, expires_at: { gt: new Date() } },
      orderBy: { expires_at: 'asc' },
    });
    return whole(
      rows.map(({ token_hash, role, expires_at }) => ({
        id: token_hash,
        role,
        expires_at: expires_at.toISOString(),
      })),
    );
  }

  @Route('DELETE', `${WORKSPACE}/invitations/:invitation`, {
    who: 'owner',
    summary: 'Withdraw an invitation',
    status: 204,
  })
  async withdraw(
    @Param('workspace') workspace_id: string,
    @Param('invitation') token_hash: string,
  ): Promise<void> {
    await this.db.invitation.deleteMany({ where: { workspace_id, token_hash } });
  }

  /** Sets a role, or with none removes the person. Whoever stops being an owner takes their invitations with them. */
  private change(workspace_id: string, person_id: string, role: Role | undefined): Promise<void> {
    const where = { workspace_id, person_id };
    return this.db.$transaction(async (tx) => {
      // Two owners who remove each other at once take turns here.
      await tx.$executeRaw`SELECT FROM workspaces WHERE id = ${workspace_id} FOR NO KEY UPDATE`;
      const { count } = await (role
        ? tx.membership.updateMany({ where, data: { role } })
        : tx.membership.deleteMany({ where }));
      if (count === 0) throw new Problem('not_found', 'There is no such person in this workspace.');
      if ((await tx.membership.count({ where: { workspace_id, role: 'owner' } })) === 0) {
        throw new Problem('last_owner', 'A workspace needs an owner. Make someone else one first.');
      }
      if (role !== 'owner')
        await tx.invitation.deleteMany({ where: { workspace_id, created_by: person_id } });
    });
  }
}
