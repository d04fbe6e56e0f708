import { Body, Controller, Param, Query } from '@nestjs/common';
import {
  From,
  listOf,
  pageOf,
  type PageQuery,
  type PersonCaller,
  Route,
  SearchQuery,
} from '../platform/http/index.js';
import { PAGES } from '../platform/links.js';
import { Settings } from '../platform/settings.js';
import { Invitations } from './invitations.service.js';
import {
  AsRole,
  Invitation,
  InvitationLink,
  Member,
  NewWorkspace,
  Workspace,
  WorkspaceName,
} from './people.schema.js';
import { People } from './people.service.js';
import { Workspaces } from './workspaces.service.js';

@Controller()
export class WorkspacesController {
  constructor(
    private readonly settings: Settings,
    private readonly workspaces: Workspaces,
    private readonly people: People,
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

  @Route('PUT /v1/workspaces/:workspace', 'workspace.manage', {
    summary: 'Rename a workspace. Its id stays',
    body: WorkspaceName,
    reply: Workspace,
  })
  rename(@From() caller: PersonCaller, @Body('name') name: string) {
    return this.workspaces.rename(caller, name);
  }

  @Route('GET W/people', 'workspace.read', {
    summary: "List the workspace's people",
    ...listOf(Member, SearchQuery),
  })
  members(@From() { workspace }: PersonCaller, @Query() query: SearchQuery) {
    return this.people.list(workspace, query);
  }

  @Route('PUT W/people/:id', 'people.manage', { summary: 'Change a role', body: AsRole, status: 204 })
  setRole(@From() caller: PersonCaller, @Param('id') id: string, @Body() { role }: AsRole) {
    return this.people.setRole(caller, id, role);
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
