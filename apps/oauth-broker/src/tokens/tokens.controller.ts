import { Body, Controller, HttpCode, Post } from '@nestjs/common';
import { closed } from '@tokenward/schemas';
import { fits } from '@tokenward/service';
import Type from 'typebox';
import { type BodyOf, Name } from '../internal-api.js';
import { Tokens } from './tokens.js';

const Release = closed({
  grant: Type.String(),
  provider: Name,
  dead_generation: Type.Optional(Type.Integer()),
});

@Controller('team')
export class TokensController {
  constructor(private readonly tokens: Tokens) {}

  @Post('token')
  @HttpCode(200)
  release(@Body(fits(Release)) body: BodyOf<'/team/token'>) {
    return this.tokens.release(body);
  }
}
