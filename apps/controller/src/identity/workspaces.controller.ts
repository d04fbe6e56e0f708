import { Body, Controller, Param, Query } from '@nestjs/common';
import { From, listOf, type PersonCaller, Route, pageOf, type PageQuery } from '../platform/http/index.js';
import { PAGES } from '../platform/links.js';
import { Settings } from '../platform/settings.js';
import { Invitations } from './invitations.service.js';
import { AsRole, Invitation, InvitationLink, Member, NewWorkspace, Workspace } from './people.schema.js';
import { Workspaces } from './workspaces.service.js';

@Controller()
export class WorkspacesController {
  constructor(
    private readonly settings: Settings,
    private readonly workspaces: Workspaces,
    private readonly invitations: Invitations,
  ) {}

  @Route('POST /v1/workspaces', 'installation.manage', {
    summary: 'Make a workspace, with the caller as its owner',
    body: NewWorkspace,
    status: 201,
    reply: Workspace,
  })
  create(@From() caller: PersonCaller, @Body() body: NewWorkspace) {
    return this.workspaces.create(caller, body);
  }

  @Route('GET W/people', 'workspace.read', { summary: "List the workspace's people", ...listOf(Member) })
  async members(@From() { workspace }: PersonCaller, @Query() query: PageQuery) {
    return pageOf(await this.workspaces.members(workspace), query, ({ email }) => email);
  }

  @Route('PUT W/people/:id', 'people.manage', { summary: 'Change a role', body: AsRole, status: 204 })
  setRole(@From() caller: PersonCaller, @Param('id') id: string, @Body() { role }: AsRole) {
    return this.workspaces.setRole(caller, id, role);
  }

  @Route('POST W/invitations', 'people.manage', {
    summary: 'Make a link that lets one person in',
    body: AsRole,
    status: 201,
    reply: InvitationLink,
  })
  async invite(@From() caller: PersonCaller, @Body() { role }: AsRole) {
    const token = await this.invitations.create(caller.workspace, role, caller);
    return { url: this.settings.publicUrl + PAGES.invitation(token) };
  }

  @Route('GET W/invitations', 'people.manage', {
    summary: 'List the open invitations',
    ...listOf(Invitation),
  })
  async invited(@From() { workspace }: PersonCaller, @Query() query: PageQuery) {
    return pageOf(await this.invitations.list(workspace), query, ({ expires_at, id }) => expires_at + id);
  }

  @Route('DELETE W/invitations/:invitation', 'people.manage', { summary: 'Withdraw one', status: 204 })
  withdraw(@From() caller: PersonCaller, @Param('invitation') id: string) {
    return this.invitations.withdraw(caller, id);
  }
}
