import { Controller, Param } from '@nestjs/common';
import Type from 'typebox';
import { From, type PersonCaller, Route } from '../platform/http/index.js';
import { Removals } from './removals.service.js';

@Controller()
export class RemovalsController {
  constructor(private readonly removals: Removals) {}

  @Route('DELETE W/keys/:id', 'access.revoke', { summary: 'Revoke an agent key', status: 204 })
  revokeKey(@From() caller: PersonCaller, @Param('id') id: string) {
    return this.removals.revokeKey(caller, id);
  }

  @Route('DELETE W/people/:id', 'people.manage', {
    summary: 'Remove a person, and revoke their keys',
    status: 204,
  })
  removePerson(@From() caller: PersonCaller, @Param('id') id: string) {
    return this.removals.removePerson(caller, id);
  }

  @Route('DELETE W/assistants/:assistant/integrations/:provider', 'access.revoke', {
    summary: 'Revoke the tokens at the provider and forget them',
    reply: Type.Object({ revoked_at_provider: Type.Boolean() }),
  })
  disconnect(@From() caller: PersonCaller, @Param() path: { assistant: string; provider: string }) {
    return this.removals.disconnect(caller, path.assistant, path.provider);
  }

  @Route('DELETE W/rules/:id', 'rules.manage', {
    summary: 'Delete a rule, and stop the plans that it has allowed',
    status: 204,
  })
  deleteRule(@From() caller: PersonCaller, @Param('id') id: string) {
    return this.removals.deleteRule(caller, id);
  }
}
