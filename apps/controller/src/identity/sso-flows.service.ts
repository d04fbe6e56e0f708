import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Actor } from '@tokenward/contracts';
import { Database, type SsoFlow } from '@tokenward/database';
import { sha256 } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import { networkOf } from '../platform/network.js';
import { MOST_PENDING, requireRoom } from './pending.js';
import type { Claims } from './sso-claims.js';
import { SsoProvider } from './sso-provider.service.js';
import type { Flow, FlowReturn } from './sso.schema.js';
import { newToken } from './tokens.js';

const FLOW_MS = 10 * 60_000;
const PROOF_MS = 5 * 60_000;

export const SIGN_IN = 'session';
export const LINK = 'link';

export const lapsed = (): Problem =>
  new Problem(
    'sso_refused',
    'This sign-in has expired, was used already, or began in another browser. Start again.',
  );

/** Visits to the OpenID provider. Each is begun, redeemed with the provider's answer, proven and spent, and each step works once. */
@Injectable()
export class SsoFlows {
  constructor(
    private readonly db: Database,
    private readonly provider: SsoProvider,
  ) {}

  beginSignIn(address: string, again: boolean): Promise<Flow> {
    return this.#begin({ purpose: SIGN_IN, source: networkOf(address) }, again);
  }

  beginFor({ id }: Actor, purpose: string): Promise<Flow> {
    return this.#begin({ purpose, source: id, person_id: id }, true);
  }

  /** A sign-in has come back to a browser that did not begin it. Its code must be of no use to whoever did. */
  async abandon(state: string): Promise<void> {
    await this.db.ssoFlow.deleteMany({ where: { state, purpose: SIGN_IN } });
  }

  async find(secret: string): Promise<SsoFlow> {
    const flow = await this.db.ssoFlow.findUnique({ where: open(secret) });
    if (!flow) throw lapsed();
    return flow;
  }

  async redeem({ state, nonce }: SsoFlow, { secret, query }: FlowReturn): Promise<Claims> {
    if (state === null) throw lapsed();
    const { count } = await this.db.ssoFlow.updateMany({
      where: { ...open(secret), state },
      data: { state: null },
    });
    if (count === 0) throw lapsed();
    return this.provider.identify(query, { verifier: secret, state, nonce });
  }

  async prove(secret: string, { id }: Actor, domain?: string): Promise<void> {
    const data = { proven: true, person_id: id, domain, expires_at: new Date(Date.now() + PROOF_MS) };
    await this.db.ssoFlow.updateMany({ where: open(secret), data });
  }

  /** Uses up a flow, if it proved this person for this purpose. */
  async spend(secret: string, { id }: Actor, purpose: string): Promise<boolean> {
    const where = { ...open(secret), proven: true, person_id: id, purpose };
    return (await this.db.ssoFlow.deleteMany({ where })).count > 0;
  }

  async #begin(
    terms: { purpose: string; source: string; person_id?: string },
    again: boolean,
  ): Promise<Flow> {
    const { token: secret, hash: secret_hash } = newToken('flow');
    const checks = { state: randomUUID(), nonce: randomUUID() };
    const url = await this.provider.authorizationUrl({ ...checks, verifier: secret }, again);
    const created_at = new Date();
    await this.db.$executeRaw`
      DELETE FROM sso_flows WHERE expires_at < ${created_at} OR secret_hash IN (
        SELECT secret_hash FROM sso_flows WHERE person_id IS NULL ORDER BY expires_at DESC OFFSET ${MOST_PENDING})`;
    requireRoom(await this.db.ssoFlow.count({ where: { source: terms.source } }));
    const expires_at = new Date(Number(created_at) + FLOW_MS);
    await this.db.ssoFlow.create({ data: { ...terms, ...checks, secret_hash, created_at, expires_at } });
    return { url, secret };
  }
}

const open = (secret: string) => ({ secret_hash: sha256(secret), expires_at: { gt: new Date() } });
