import { Body, Controller, Ip } from '@nestjs/common';
import { closed } from '@tokenward/schemas';
import Type from 'typebox';
import { Uuid } from '../platform/http/common.schema.js';
import { From, type PersonCaller, Route } from '../platform/http/index.js';
import { FactorChange } from './factors.schema.js';
import { Session } from './people.schema.js';
import { Proofs } from './proofs.service.js';
import { SsoDomains } from './sso-domains.service.js';
import { SsoFlows } from './sso-flows.service.js';
import { SsoProvider } from './sso-provider.service.js';
import { Domains, Flow, FlowReturn, SingleSignOn, SsoSignIn } from './sso.schema.js';
import { Sso } from './sso.service.js';

@Controller()
export class SsoController {
  constructor(
    private readonly provider: SsoProvider,
    private readonly flows: SsoFlows,
    private readonly sso: Sso,
    private readonly domains: SsoDomains,
    private readonly proofs: Proofs,
  ) {}

  @Route('GET /v1/sso', 'public', { summary: 'Whether there is single sign-on', reply: SingleSignOn })
  describe() {
    return { provider: this.provider.host };
  }

  @Route('POST /v1/sso/flows', 'public', {
    summary: 'Begin signing in through the OpenID provider',
    // A page of another site cannot send JSON, and so cannot use up an office's sign-ins.
    body: closed({
      prompt: Type.Optional(
        Type.Enum(['login'], {
          description: 'The provider asks who it is, even if someone is signed in there.',
        }),
      ),
    }),
    status: 201,
    reply: Flow,
  })
  begin(@Ip() address: string, @Body('prompt') prompt?: 'login') {
    return this.flows.beginSignIn(address, prompt === 'login');
  }

  @Route('POST /v1/sso/flows/abandonment', 'public', {
    summary: 'End a sign-in that came back to another browser than the one that began it',
    body: closed({ state: Uuid }),
    status: 204,
  })
  abandon(@Body('state') state: string) {
    return this.flows.abandon(state);
  }

  @Route('POST /v1/sso/sessions', 'public', {
    summary: 'Finish signing in through it, and use an invitation if there is one',
    body: SsoSignIn,
    status: 201,
    reply: Type.Object({ ...Session.properties, workspace: Type.Optional(Type.String()) }),
  })
  signIn(@Body() body: SsoSignIn, @Ip() address: string) {
    return this.sso.signIn(body, address);
  }

  @Route('POST /v1/me/sign-in', 'account.change', {
    summary: 'Begin a fresh sign-in, which stands for the password in one change or rule',
    status: 201,
    reply: Flow,
  })
  beginFresh(@From() person: PersonCaller) {
    return this.proofs.beginSignIn(person);
  }

  @Route('POST /v1/me/sign-in/completion', 'account.change', {
    summary: 'Finish a fresh sign-in, whose secret then passes once as `sign_in`',
    body: FlowReturn,
    status: 204,
  })
  completeFresh(@From() person: PersonCaller, @Body() body: FlowReturn, @Ip() address: string) {
    return this.sso.completeFresh(person, body, address);
  }

  @Route('POST /v1/me/sso', 'account.change', {
    summary: 'Begin switching your account to single sign-on',
    body: FactorChange,
    status: 201,
    reply: Flow,
  })
  beginLink(@From() person: PersonCaller, @Body() body: FactorChange) {
    return this.sso.beginLink(person, body);
  }

  @Route('POST /v1/me/sso/completion', 'account.change', {
    summary: 'Finish switching, which ends your password and your sessions, and opens a new one',
    body: FlowReturn,
    status: 201,
    reply: Session,
  })
  completeLink(@From() person: PersonCaller, @Body() body: FlowReturn, @Ip() address: string) {
    return this.sso.completeLink(person, body, address);
  }

  @Route('GET W/domains', 'workspace.read', {
    summary: 'List the email domains whose people join by single sign-on',
    reply: Domains,
  })
  async listDomains(@From() { workspace }: PersonCaller) {
    return { domains: await this.domains.of(workspace) };
  }

  @Route('PUT W/domains', 'people.manage', {
    summary: 'Set those domains. Adding one takes an operator',
    body: Domains,
    status: 204,
  })
  setDomains(@From() person: PersonCaller, @Body('domains') domains: string[]) {
    return this.domains.set(person, domains);
  }
}
