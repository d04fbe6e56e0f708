import { randomBytes } from 'node:crypto';
import type { Adapter, AdapterPayload } from 'oidc-provider';

interface Entry {
  payload: AdapterPayload;
  expiresAt: number;
}

/** The OAuth server's storage. The API reads it too, so checking a bearer costs one map lookup. */
export class TokenStore {
  readonly everIssued = new Set<string>();
  readonly #models = new Map<string, Map<string, Entry>>();
  readonly #accessTokens = this.#model('AccessToken');

  issue(scopes: string[]): string {
    const token = randomBytes(30).toString('base64url');
    this.everIssued.add(token);
    this.#accessTokens.set(token, { payload: { scope: scopes.join(' ') }, expiresAt: Infinity });
    return token;
  }

  /** Undefined for a token that is unknown, expired or revoked. */
  scopesOf(token: string): string[] | undefined {
    return live(this.#accessTokens.get(token))?.scope?.split(' ');
  }

  killAccessTokens(): void {
    this.#accessTokens.clear();
  }

  adapter(name: string): Adapter {
    const entries = this.#model(name);
    const findBy = (key: 'uid' | 'userCode') => async (value: string) =>
      live([...entries.values()].find(({ payload }) => payload[key] === value));

    return {
      upsert: async (id, payload, seconds = Infinity) => {
        if (name === 'AccessToken' || name === 'RefreshToken') this.everIssued.add(id);
        entries.set(id, { payload, expiresAt: Date.now() + seconds * 1000 });
      },
      find: async (id) => live(entries.get(id)),
      findByUid: findBy('uid'),
      findByUserCode: findBy('userCode'),
      async consume(id) {
        const entry = entries.get(id);
        if (entry) entry.payload.consumed = Math.floor(Date.now() / 1000);
      },
      destroy: async (id) => void entries.delete(id),
      async revokeByGrantId(grantId) {
        for (const [id, { payload }] of entries) if (payload.grantId === grantId) entries.delete(id);
      },
    };
  }

  #model(name: string): Map<string, Entry> {
    const entries = this.#models.get(name) ?? new Map<string, Entry>();
    this.#models.set(name, entries);
    return entries;
  }
}

function live(entry: Entry | undefined): AdapterPayload | undefined {
  return entry && entry.expiresAt > Date.now() ? entry.payload : undefined;
}
