import { Body, Controller } from '@nestjs/common';
import Type from 'typebox';
import { From, type PersonCaller, Route } from '../platform/http/index.js';
import { AnyObject } from '../platform/http/common.schema.js';
import {
  Enrolled,
  FactorChange,
  FirstCode,
  NewPasskey,
  PasskeyRemoval,
  PasswordChange,
  TotpSecret,
} from './factors.schema.js';
import { Factors } from './factors.service.js';

@Controller()
export class FactorsController {
  constructor(private readonly factors: Factors) {}

  @Route('GET /v1/me/factors', 'account.read', { summary: 'List your factors', reply: Enrolled })
  list(@From() person: PersonCaller) {
    return this.factors.list(person);
  }

  @Route('PUT /v1/me/password', 'account.change', {
    summary: 'Change your password, which ends your other sessions',
    body: PasswordChange,
    status: 204,
  })
  changePassword(@From() person: PersonCaller, @Body() body: PasswordChange) {
    return this.factors.changePassword(person, body);
  }

  @Route('POST /v1/me/totp', 'account.change', {
    summary: 'Begin enrolling an authenticator app',
    body: FactorChange,
    status: 201,
    reply: TotpSecret,
  })
  beginTotp(@From() person: PersonCaller, @Body() body: FactorChange) {
    return this.factors.beginTotp(person, body);
  }

  @Route('POST /v1/me/totp/confirmation', 'account.change', {
    summary: 'Finish enrolling it, with a first code',
    body: FirstCode,
    status: 204,
  })
  confirmTotp(@From() person: PersonCaller, @Body('code') code: string) {
    return this.factors.confirmTotp(person, code);
  }

  @Route('POST /v1/me/totp/removal', 'account.change', {
    summary: 'Remove your authenticator app',
    body: FactorChange,
    status: 204,
  })
  removeTotp(@From() person: PersonCaller, @Body() body: FactorChange) {
    return this.factors.removeTotp(person, body);
  }

  @Route('POST /v1/me/passkeys/challenge', 'account.change', {
    summary: 'Get the WebAuthn options for a new passkey',
    body: FactorChange,
    reply: AnyObject,
  })
  beginPasskey(@From() person: PersonCaller, @Body() body: FactorChange) {
    return this.factors.beginPasskey(person, body);
  }

  @Route('POST /v1/me/passkeys', 'account.change', {
    summary: 'Enrol a passkey',
    body: NewPasskey,
    status: 201,
    reply: Type.Object({ id: Type.String() }),
  })
  enrolPasskey(@From() person: PersonCaller, @Body() body: NewPasskey) {
    return this.factors.enrolPasskey(person, body);
  }

  @Route('POST /v1/me/passkeys/removal', 'account.change', {
    summary: 'Remove a passkey',
    body: PasskeyRemoval,
    status: 204,
  })
  removePasskey(@From() person: PersonCaller, @Body() body: PasskeyRemoval) {
    return this.factors.removePasskey(person, body);
  }
}
