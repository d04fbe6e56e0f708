import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { StandIn } from '@tokenward/stand-in';
import Provider from 'oidc-provider';
import { request } from 'undici';

const CLIENT = { client_id: 'tokenward', client_secret: 'the secret of the single sign-on client' };
const FORM = '<!doctype html><title>Company</title><form><input name="account"><button>Enter</button></form>';
const TEN_MINUTES = 600;

/** A company's OpenID provider on loopback. Its sign-in page takes any account's name. */
export class OpenIdProvider {
  /** By account. Any other has a verified email at corp.example. */
  readonly claims = new Map<string, object>();
  readonly #server = createServer();
  #address = '';
  #issuer = '';

  /** With a `host` of the stand-in, it is reached by https through that. Gives Tokenward's settings. */
  async listen(host?: string) {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.#address = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    this.#issuer = host ? `https://${host}` : this.#address;
    this.#server.on('request', (_request, response) => response.writeHead(503).end());
    return {
      TOKENWARD_OIDC_ISSUER: this.#issuer,
      TOKENWARD_OIDC_CLIENT_ID: CLIENT.client_id,
      TOKENWARD_OIDC_CLIENT_SECRET: CLIENT.client_secret,
    };
  }

  /** Until this, it is down. */
  serve(tokenwardUrl: string, standIn: StandIn) {
    const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
    const provider = new Provider(this.#issuer, {
      clients: [{ ...CLIENT, redirect_uris: [`${tokenwardUrl}/sso/callback`] }],
      jwks: { keys: [key] },
      cookies: { keys: ['a key for cookies'] },
      claims: { openid: ['sub'], email: ['email', 'email_verified'] },
      features: { devInteractions: { enabled: false } },
      pkce: { required: () => true },
      ttl: Object.fromEntries(
        ['AccessToken', 'Grant', 'IdToken', 'Interaction', 'Session'].map((kind) => [kind, TEN_MINUTES]),
      ),
      findAccount: (_context, sub) => ({
        accountId: sub,
        claims: () => ({ sub, email: `${sub}@corp.example`, email_verified: true, ...this.claims.get(sub) }),
      }),
      async loadExistingGrant({ oidc }) {
        const grant = new oidc.provider.Grant({
          clientId: CLIENT.client_id,
          accountId: oidc.session?.accountId,
        });
        grant.addOIDCScope('openid email');
        await grant.save();
        return grant;
      },
    });
    provider.proxy = true;
    const handle = provider.callback();
    this.#server.removeAllListeners('request').on('request', (incoming, response) => {
      const { pathname, searchParams } = new URL(incoming.url!, this.#address);
      const accountId = searchParams.get('account');
      if (!pathname.startsWith('/interaction/')) void handle(incoming, response);
      else if (!accountId) response.writeHead(200, { 'content-type': 'text/html' }).end(FORM);
      else {
        const ts = Math.floor(Date.now() / 1000) - Number(searchParams.get('ago'));
        void provider.interactionFinished(incoming, response, { login: { accountId, ts } });
      }
    });
    if (this.#issuer !== this.#address) this.#standBehind(standIn);
  }

  /** Signs in as a new browser would, and gives the query that it is sent back with. `ago` backdates the sign-in. */
  async visit(url: string, account: string, ago = 0): Promise<string> {
    const cookies = new Map<string, string>();
    let next = new URL(url);
    for (let hops = 0; hops < 10 && next.origin === this.#issuer; hops++) {
      if (next.pathname.startsWith('/interaction/')) next.search = `account=${account}&ago=${ago}`;
      const reply = await fetch(next, {
        redirect: 'manual',
        headers: { cookie: [...cookies.values()].join('; ') },
      });
      for (const line of reply.headers.getSetCookie()) cookies.set(line.split('=')[0]!, line.split(';')[0]!);
      const [location, text] = [reply.headers.get('location'), await reply.text()];
      if (!location) throw new Error(`The provider answered ${reply.status}: ${text}`);
      next = new URL(location, next);
    }
    return next.search;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  #standBehind(standIn: StandIn) {
    const { host } = new URL(this.#issuer);
    standIn.intercept({ host }, async ({ method, path, query, headers, body }) => {
      const forwarded = { ...headers, 'x-forwarded-proto': 'https', 'x-forwarded-host': host };
      const reply = await request(`${this.#address}${path}?${query}`, { method, headers: forwarded, body });
      return {
        status: reply.statusCode,
        headers: reply.headers as Record<string, string>,
        body: await buffer(reply.body),
      };
    });
  }
}
