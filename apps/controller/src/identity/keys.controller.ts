import { Body, Controller, Query } from '@nestjs/common';
import { type AgentCaller, From, listOf, type PersonCaller, Route } from '../platform/http/index.js';
import { CreatedKey, CurrentKey, Key, KeysQuery, NewKey } from './keys.schema.js';
import { Keys } from './keys.service.js';

@Controller()
export class KeysController {
  constructor(private readonly keys: Keys) {}

  @Route('GET /v1/key', 'key.read', { summary: 'The calling key and its workspace', reply: CurrentKey })
  current(@From() { id, name, workspace }: AgentCaller) {
    return { id, name, workspace };
  }

  @Route('POST W/keys', 'keys.create', {
    summary: 'Make a key',
    body: NewKey,
    status: 201,
    reply: CreatedKey,
  })
  create(@From() caller: PersonCaller, @Body() body: NewKey) {
    return this.keys.create(caller, body);
  }

  @Route('GET W/keys', 'own.read', {
    summary: 'List the agent keys. A user gets their own',
    ...listOf(Key, KeysQuery),
  })
  list(@From() caller: PersonCaller, @Query() query: KeysQuery) {
    return this.keys.list(caller, query);
  }
}
