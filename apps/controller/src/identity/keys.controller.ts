import { Body, Controller } from '@nestjs/common';
import { From, listOf, type PersonCaller, Route, whole } from '../platform/http/index.js';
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

  @Route('GET W/keys', 'workspace.read', { summary: 'List the agent keys', reply: listOf(Key) })
  async list(@From() { workspace }: PersonCaller) {
    return whole(await this.keys.list(workspace));
  }
}
