import { Injectable } from '@nestjs/common';
import { auditEvent, by, INSTALLATION_LOG } from '@tokenward/contracts';
import { Database, type Invitation, type Person, type SsoFlow } from '@tokenward/database';
import { Problem } from '@tokenward/service';
import type { PersonCaller } from '../platform/http/caller.js';
import { Invitations } from './invitations.service.js';
import type { Session } from './people.schema.js';
import { logsOf, type Proof, Proofs } from './proofs.service.js';
import { personActor, Sessions } from './sessions.service.js';
import { type Claims, domainOf, emailOf, isFresh } from './sso-claims.js';
import { SsoDomains } from './sso-domains.service.js';
import { lapsed, LINK, SIGN_IN, SsoFlows } from './sso-flows.service.js';
import type { Flow, FlowReturn, SsoSignIn } from './sso.schema.js';

const REFUSALS = {
  no_email: 'The provider gave no usable email address. Its administrator must release the claim `email`.',
  email_taken:
    'Another account has this email. If it is yours, sign in with its password, and switch to single sign-on in your settings.',
  unverified_email:
    'The provider does not vouch for your email, so you need an invitation link from an owner.',
  not_invited: 'No workspace here admits your email’s domain. Ask an owner for an invitation link.',
  subject_taken: 'That account at the provider belongs to another person here.',
  other_person: 'You signed in at the provider as someone else.',
  not_fresh: 'The provider did not have you sign in again, or did not say when you signed in (`auth_time`).',
};

/** A person is their issuer and subject. An email never finds an account, since whoever typed it here did not prove it. */
const identityOf = ({ iss, sub }: Claims) => ({ sso_issuer: iss, sso_subject: sub });

/** What follows from the provider's word: a session, a fresh sign-in, or an account that switches to single sign-on. */
@Injectable()
export class Sso {
  constructor(
    private readonly db: Database,
    private readonly flows: SsoFlows,
    private readonly domains: SsoDomains,
    private readonly invitations: Invitations,
    private readonly proofs: Proofs,
    private readonly sessions: Sessions,
  ) {}

  /** After `factor_required`, the same body is sent again with the factor. */
  async signIn(body: SsoSignIn, address: string): Promise<Session & { workspace?: string }> {
    const flow = await this.flows.find(body.secret);
    if (flow.purpose !== SIGN_IN) throw lapsed();
    const invitation =
      body.invitation === undefined ? undefined : await this.invitations.find(body.invitation);
    const { person, domain, isNew } = flow.person_id
      ? {
          person: await this.db.person.findUniqueOrThrow({ where: { id: flow.person_id } }),
          domain: flow.domain,
          isNew: false,
        }
      : await this.#identify(flow, body, invitation, address);
    const actor = personActor(person);
    await this.proofs.requireAny(actor, await this.proofs.secondFactors(actor), body);
    if (!(await this.flows.spend(body.secret, actor, SIGN_IN))) throw lapsed();
    if (invitation && !isNew) await this.invitations.use(invitation, person);
    if (domain) await this.domains.admit(person, domain);
    return {
      ...(await this.sessions.open(person, { method: 'sso' }, address)),
      workspace: invitation?.workspace_id,
    };
  }

  /** Makes the flow's secret a proof, for the purpose that it was begun for. */
  async completeFresh(caller: PersonCaller, back: FlowReturn, address: string): Promise<void> {
    const flow = await this.flows.find(back.secret);
    if (flow.person_id !== caller.id || flow.purpose === LINK) throw lapsed();
    const claims = await this.flows.redeem(flow, back);
    if ((await this.#personOf(claims))?.id !== caller.id)
      throw await this.#refusal('other_person', claims, address, caller);
    if (!isFresh(claims, Number(flow.created_at), Date.now()))
      throw await this.#refusal('not_fresh', claims, address, caller);
    await this.flows.prove(back.secret, caller);
  }

  async beginLink(caller: PersonCaller, proof: Proof): Promise<Flow> {
    await this.proofs.require(caller, 'password', proof);
    await this.proofs.requireAny(caller, await this.proofs.secondFactors(caller), proof);
    return this.flows.beginFor(caller, LINK);
  }

  /** Deletes the password and every session that it opened, which would otherwise outlast the account at the provider. */
  async completeLink(caller: PersonCaller, back: FlowReturn, address: string): Promise<Session> {
    const flow = await this.flows.find(back.secret);
    if (flow.person_id !== caller.id || flow.purpose !== LINK) throw lapsed();
    const claims = await this.flows.redeem(flow, back);
    if (await this.#personOf(claims)) throw await this.#refusal('subject_taken', claims, address, caller);
    const all = { deleteMany: {} };
    const data = {
      ...identityOf(claims),
      password_hash: null,
      sessions: all,
      devices: all,
      sso_flows: all,
      terminal_sign_ins: all,
    };
    const person = await this.db.change((tx, audit) => {
      const details = { ...by(caller), issuer: claims.iss, subject: claims.sub };
      audit(...logsOf(caller).map((log) => auditEvent(log, 'person.linked', details)));
      return tx.person.update({ where: { id: caller.id }, data });
    });
    return this.sessions.open(person, { method: 'sso' }, address);
  }

  async #identify(flow: SsoFlow, back: FlowReturn, invitation: Invitation | undefined, address: string) {
    const claims = await this.flows.redeem(flow, back);
    const known = await this.#personOf(claims);
    const person = known ?? (await this.#register(claims, invitation, address));
    // The email stored here may only have been typed in, so its domain counts only if the provider gives the same email.
    const domain = emailOf(claims) === person.email ? domainOf(claims) : undefined;
    await this.flows.prove(back.secret, personActor(person), domain);
    return { person, domain, isNew: !known };
  }

  async #register(claims: Claims, invitation: Invitation | undefined, address: string): Promise<Person> {
    const [email, domain] = [emailOf(claims), domainOf(claims)];
    if (!email) throw await this.#refusal('no_email', claims, address);
    // Only someone who is invited, or whose email is vouched for, learns that it has an account.
    if (!invitation && !domain) throw await this.#refusal('unverified_email', claims, address);
    if (await this.db.person.findUnique({ where: { email } }))
      throw await this.#refusal('email_taken', claims, address);
    const account = { email, ...identityOf(claims) };
    if (invitation) return this.invitations.use(invitation, account);
    if (domain && (await this.domains.isAdmitted(domain))) return this.db.person.create({ data: account });
    throw await this.#refusal('not_invited', claims, address);
  }

  #personOf(claims: Claims): Promise<Person | null> {
    return this.db.person.findUnique({ where: { sso_issuer_sso_subject: identityOf(claims) } });
  }

  async #refusal(
    reason: keyof typeof REFUSALS,
    claims: Claims,
    address: string,
    caller?: PersonCaller,
  ): Promise<Problem> {
    const details = {
      ...(caller && by(caller)),
      email: emailOf(claims) ?? null,
      subject: claims.sub,
      address,
      method: 'sso',
      reason,
    };
    await this.db.record(auditEvent(INSTALLATION_LOG, 'session.refused', details));
    return new Problem('sso_refused', REFUSALS[reason], { reason });
  }
}
