import { Body, Controller, Ip, Res } from '@nestjs/common';
import { Database } from '@tokenward/database';
import type { FastifyReply } from 'fastify';
import { From, type PersonCaller } from '../http/caller.js';
import { Route } from '../http/route.js';
import { Settings } from '../settings.js';
import { Invitations } from './invitations.js';
import { Acceptance, Joined, Me, Session, SignIn } from './people.api.js';
import { SESSION_COOKIE, Sessions } from './sessions.js';

@Controller()
export class SessionsController {
  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly sessions: Sessions,
    private readonly invitations: Invitations,
  ) {}

  @Route('POST', '/v1/sessions', {
    who: 'anyone',
    summary: 'Sign in',
    body: SignIn,
    status: 201,
    reply: Session,
  })
  async signIn(
    @Body() body: SignIn,
    @Ip() address: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Session> {
    const person = await this.sessions.authenticate(body.email, body.password, address);
    return this.withCookie(reply, await this.sessions.open(person.id, body.stored));
  }

  @Route('DELETE', '/v1/sessions/current', { who: 'person', summary: 'Sign out', status: 204 })
  async signOut(
    @From() caller: PersonCaller,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<void> {
    await this.sessions.close(caller);
    reply.clearCookie(SESSION_COOKIE);
  }

  @Route('POST', '/v1/invitations/acceptance', {
    who: 'anyone',
    summary: 'Use a set-up link or an invitation, and sign in',
    body: Acceptance,
    status: 201,
    reply: Joined,
  })
  async accept(
    @Body() body: Acceptance,
    @Ip() address: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Joined> {
    const { person, workspace } = await this.invitations.accept(body, address);
    return { ...this.withCookie(reply, await this.sessions.open(person)), workspace };
  }

  @Route('GET', '/v1/me', { who: 'person', summary: 'The signed-in person and their workspaces', reply: Me })
  async me(@From() { id, email, operator }: PersonCaller): Promise<Me> {
    const memberships = await this.db.membership.findMany({
      where: { person_id: id },
      include: { workspace: true },
      orderBy: { workspace: { created_at: 'asc' } },
    });
    const workspaces = memberships.map(({ workspace, role }) => ({
      id: workspace.id,
      name: workspace.name,
      role,
    }));
    return { id, email, operator, workspaces };
  }

  private withCookie(reply: FastifyReply, session: Session): Session {
    reply.setCookie(SESSION_COOKIE, session.token, {
      path: '/',
      httpOnly: true,
      // Lax, so that it comes back from a provider's consent page.
      sameSite: 'lax',
      secure: this.settings.publicUrl.startsWith('https:'),
      expires: new Date(session.expires_at),
    });
    return session;
  }
}
