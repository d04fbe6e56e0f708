import { Body, Controller, Query } from '@nestjs/common';
import { From, listOf, type PersonCaller, Route, pageOf, type PageQuery } from '../platform/http/index.js';
import { CreatedKey, Key, NewKey } from './keys.schema.js';
import { Keys } from './keys.service.js';

@Controller()
export class KeysController {
  constructor(private readonly keys: Keys) {}

  @Route('POST W/keys', 'keys.create', {
    summary: 'Make a key',
    body: NewKey,
    status: 201,
    reply: CreatedKey,
  })
  create(@From() caller: PersonCaller, @Body() body: NewKey) {
    return this.keys.create(caller, body);
  }

  @Route('GET W/keys', 'workspace.read', { summary: 'List the agent keys', ...listOf(Key) })
  async list(@From() { workspace }: PersonCaller, @Query() query: PageQuery) {
    return pageOf(await this.keys.list(workspace), query, ({ created_at, id }) => created_at + id);
  }
}
