import { Body, Controller, HttpCode, Post } from '@nestjs/common';
import { closed } from '@tokenward/schemas';
import { fits } from '@tokenward/service';
import { Actor, type BodyOf, INTEGRATION } from '../internal-api.js';
import { Connections } from './connections.js';

const Revoke = closed({ ...INTEGRATION, actor: Actor });

@Controller('controller/connections')
export class ConnectionsController {
  constructor(private readonly connections: Connections) {}

  @Post('revoke')
  @HttpCode(200)
  revoke(@Body(fits(Revoke)) body: BodyOf<'/controller/connections/revoke'>) {
    return this.connections.revoke(body);
  }
}
