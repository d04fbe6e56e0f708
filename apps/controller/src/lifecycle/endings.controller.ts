import { Body, Controller, Param, Query } from '@nestjs/common';
import { Problem } from '@tokenward/service';
import { From, type PersonCaller, Route } from '../platform/http/index.js';
import { DeletionQuery, Departure, RevokeEverything, Revoked } from './endings.schema.js';
import { Endings } from './endings.service.js';

@Controller()
export class EndingsController {
  constructor(private readonly endings: Endings) {}

  @Route('DELETE W/people/:id', 'people.manage', {
    summary: 'Remove a person, with their keys, requests, rules and personal connections',
    reply: Departure,
  })
  removePerson(@From() caller: PersonCaller, @Param('id') id: string) {
    return this.endings.removePerson(caller, id);
  }

  @Route('POST W/revocations', 'workspace.stop', {
    summary: 'Revoke every token: connections, Stored Inputs and keys',
    body: RevokeEverything,
    reply: Revoked,
  })
  revokeEverything(@From() caller: PersonCaller, @Body() body: RevokeEverything) {
    return this.endings.revokeEverything(caller, body);
  }

  @Route('DELETE /v1/workspaces/:workspace', 'workspace.manage', {
    summary: 'Delete a workspace, and revoke its tokens. Its audit log is kept',
    query: DeletionQuery,
    status: 204,
  })
  deleteWorkspace(@From() caller: PersonCaller, @Query('confirm') confirm: string) {
    if (confirm !== caller.workspace)
      throw new Problem('invalid_request', "confirm must be the workspace's id.", { pointer: '/confirm' });
    return this.endings.deleteWorkspace(caller);
  }
}
