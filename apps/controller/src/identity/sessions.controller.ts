import { Body, Controller, Ip } from '@nestjs/common';
import { From, type PersonCaller, Route } from '../platform/http/index.js';
import { VERSION } from '../platform/version.js';
import { Invitations } from './invitations.service.js';
import { Acceptance, InvitationToken, Joined, Me, Session, SignIn } from './people.schema.js';
import { Proofs } from './proofs.service.js';
import { Sessions } from './sessions.service.js';
import { Workspaces } from './workspaces.service.js';

@Controller()
export class SessionsController {
  constructor(
    private readonly sessions: Sessions,
    private readonly invitations: Invitations,
    private readonly proofs: Proofs,
    private readonly workspaces: Workspaces,
  ) {}

  @Route('POST /v1/sessions', 'public', { summary: 'Sign in', body: SignIn, status: 201, reply: Session })
  async signIn(@Body() body: SignIn, @Ip() address: string) {
    return this.sessions.open(await this.sessions.authenticate(body, address), body, address);
  }

  @Route('DELETE /v1/sessions/current', 'account.read', { summary: 'Sign out', status: 204 })
  signOut(@From() caller: PersonCaller) {
    return this.sessions.close(caller);
  }

  @Route('DELETE /v1/sessions/others', 'account.change', { summary: 'Sign out everywhere else', status: 204 })
  signOutOthers(@From() caller: PersonCaller) {
    return this.sessions.closeOthers(caller);
  }

  @Route('POST /v1/invitations/check', 'public', {
    summary: 'Check that a set-up link or an invitation still works',
    body: InvitationToken,
    status: 204,
  })
  async check(@Body('token') token: string): Promise<void> {
    await this.invitations.find(token);
  }

  @Route('POST /v1/invitations/acceptance', 'public', {
    summary: 'Use a set-up link or an invitation, and sign in',
    body: Acceptance,
    status: 201,
    reply: Joined,
  })
  async accept(@Body() body: Acceptance, @Ip() address: string): Promise<Joined> {
    const { person, workspace } = await this.invitations.accept(body, address);
    return { ...(await this.sessions.open(person, body, address)), workspace };
  }

  @Route('GET /v1/me', 'account.read', { summary: 'The signed-in person and their workspaces', reply: Me })
  async me(@From() { id, name, operator, credential }: PersonCaller): Promise<Me> {
    const sso = (await this.proofs.firstFactor({ id, name })) === 'sign_in';
    return {
      id,
      email: name,
      operator,
      sso,
      stored: credential === 'stored',
      version: VERSION,
      workspaces: await this.workspaces.of(id),
    };
  }
}
