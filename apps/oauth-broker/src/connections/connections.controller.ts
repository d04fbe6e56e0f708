import { Body, Controller, HttpCode, Post } from '@nestjs/common';
import { closed } from '@tokenward/schemas';
import { fits } from '@tokenward/service';
import Type from 'typebox';
import { Actor, type BodyOf, HOLDER, INTEGRATION, Name, Owner, Printable, Uuid } from '../internal-api.js';
import { Revocations } from '../revocations/revocations.js';
import { Checks } from '../tokens/checks.js';
import { Connections } from './connections.js';
import { PastedTokens } from './pasted-tokens.js';

const Change = closed({ ...INTEGRATION, actor: Actor });
const Paste = closed({
  ...INTEGRATION,
  digest: Name,
  scopes: Type.Array(Printable, { uniqueItems: true }),
  token: Type.String(),
  enable_scopes: Type.Boolean(),
  actor: Actor,
});
const Try = closed(INTEGRATION);
const Check = closed(HOLDER);
const RevokeAll = closed({
  workspace_id: Name,
  assistant: Type.Optional(Name),
  provider: Type.Optional(Name),
  owner_id: Type.Optional(Owner),
  personal: Type.Optional(Type.Boolean()),
  actor: Actor,
});
const Dismiss = closed({ workspace_id: Name, id: Uuid });

@Controller('controller/connections')
export class ConnectionsController {
  constructor(
    private readonly connections: Connections,
    private readonly pastedTokens: PastedTokens,
    private readonly checks: Checks,
    private readonly revocations: Revocations,
  ) {}

  @Post('paste')
  @HttpCode(200)
  paste(@Body(fits(Paste)) body: BodyOf<'/controller/connections/paste'>) {
    return this.pastedTokens.connect(body);
  }

  @Post('try')
  @HttpCode(200)
  try(@Body(fits(Try)) body: BodyOf<'/controller/connections/try'>) {
    return this.checks.tryNow(body);
  }

  @Post('revoke')
  @HttpCode(200)
  revoke(@Body(fits(Change)) body: BodyOf<'/controller/connections/revoke'>) {
    return this.connections.revoke(body);
  }

  @Post('revoke-all')
  @HttpCode(200)
  async revokeAll(@Body(fits(RevokeAll)) body: BodyOf<'/controller/connections/revoke-all'>) {
    return { count: await this.connections.revokeAll(body) };
  }

  @Post('confirm-routes')
  @HttpCode(200)
  async confirmRoutes(@Body(fits(Change)) body: BodyOf<'/controller/connections/confirm-routes'>) {
    await this.connections.confirmRoutes(body);
    return {};
  }

  @Post('check')
  @HttpCode(200)
  async check(@Body(fits(Check)) body: BodyOf<'/controller/connections/check'>) {
    await this.checks.checkShown(body);
    return {};
  }

  @Post('dismiss-revocation')
  @HttpCode(200)
  async dismiss(@Body(fits(Dismiss)) body: BodyOf<'/controller/connections/dismiss-revocation'>) {
    await this.revocations.dismiss(body);
    return {};
  }
}
