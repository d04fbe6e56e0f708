import { Body, Controller, Ip } from '@nestjs/common';
import { From, type PersonCaller, Route } from '../platform/http/index.js';
import {
  NewTerminalSignIn,
  TerminalCode,
  TerminalConfirmation,
  TerminalOutcome,
  TerminalRequest,
  TerminalSecret,
  TerminalSignIn,
} from './sso.schema.js';
import { TerminalSignIns } from './terminal-sign-ins.service.js';

@Controller()
export class TerminalSignInsController {
  constructor(private readonly terminals: TerminalSignIns) {}

  @Route('POST /v1/terminal-sign-ins', 'public', {
    summary: 'Ask for a token that a person confirms in the console',
    body: NewTerminalSignIn,
    status: 201,
    reply: TerminalSignIn,
  })
  begin(@Body('stored') stored: boolean, @Ip() address: string) {
    return this.terminals.begin(stored, address);
  }

  @Route('POST /v1/terminal-sign-ins/check', 'account.change', {
    summary: 'See what the terminal with this code asks for',
    body: TerminalCode,
    reply: TerminalRequest,
  })
  describe(@From() person: PersonCaller, @Body('user_code') code: string) {
    return this.terminals.describe(person, code);
  }

  @Route('POST /v1/terminal-sign-ins/confirmation', 'account.change', {
    summary: 'Let that terminal sign in as you',
    body: TerminalConfirmation,
    status: 204,
  })
  confirm(@From() person: PersonCaller, @Body() body: TerminalConfirmation) {
    return this.terminals.confirm(person, body);
  }

  @Route('POST /v1/terminal-sign-ins/collection', 'public', {
    summary: 'Take the token, which is null until a person has confirmed',
    body: TerminalSecret,
    reply: TerminalOutcome,
  })
  async collect(@Body('secret') secret: string, @Ip() address: string) {
    return { session: await this.terminals.collect(secret, address) };
  }
}
