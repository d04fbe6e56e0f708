// The provider's side of the run: it notes every request, knows whose each token is, and holds replies for a fault.
import { createHash } from 'node:crypto';
import type { StandIn, StandInReply, StandInRequest } from '@tokenward/stand-in';
import { gate } from '../support/processes.js';
import type { Connection, ProviderCall, Refresh } from './evidence.js';
import { placeIn, STEPS } from './tasks.js';

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/;
const json = (status: number): StandInReply => ({
  status,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify({ success: status === 200 }),
});

export class Provider {
  readonly calls: ProviderCall[] = [];
  readonly connections: Connection[] = [];
  private readonly accountOfCode = new Map<string, string>();
  private readonly tokens = new Map<string, { connection: Connection; refresh?: Refresh; ended?: true }>();
  private plans?: { held: (() => void)[] };
  private refresh?: { account: string; held?: () => void };

  constructor(private readonly standIn: StandIn) {
    standIn.recording = false;
    // So tokens are refreshed all through the run. Each refresh token works once, and a second use ends the connection.
    standIn.cloudflare.accessTokenSeconds = 10;
    standIn.intercept({ path: '/oauth2/token' }, (request, next) => this.issue(request, next));
    for (const host of ['api.cloudflare.com', 'api.example.com'])
      standIn.intercept({ host }, (request, next) =>
        // The broker asks for the account's name when a person connects.
        request.path === '/client/v4/zones' ? next() : this.answer(request),
      );
  }

  /** Plays the person at the consent page, and gives the callback's path. */
  async consent(url: string, account: string) {
    const { pathname, search, searchParams } = new URL(await this.standIn.cloudflare.consent(url));
    this.accountOfCode.set(searchParams.get('code')!, account);
    return pathname + search;
  }

  /** The account's next call has to refresh. */
  endAccessTokens(account: string) {
    for (const token of this.tokens.values()) if (token.connection.account === account) token.ended = true;
  }

  /** Keeps back the account's next new tokens, when the old refresh token is spent already. */
  holdRefresh(account: string) {
    const hold: NonNullable<typeof this.refresh> = (this.refresh = { account });
    this.endAccessTokens(account);
    return { isHeld: () => hold.held, release: () => ((this.refresh = undefined), hold.held?.()) };
  }

  /** Keeps back the reply to a write in the middle of each plan. */
  holdPlans() {
    const { held } = (this.plans = { held: [] as (() => void)[] });
    return {
      count: () => held.length,
      releaseOne: () => held[0]?.(),
      release: () => ((this.plans = undefined), held.forEach((open) => open())),
    };
  }

  private async answer({ method, host, path, query, headers, body }: StandInRequest) {
    const bearer = headers.authorization?.replace('Bearer ', '');
    const token = bearer ? this.tokens.get(bearer) : undefined;
    if (token?.refresh) token.refresh.used = true;
    const accepted =
      host === 'api.example.com' || (!token?.ended && this.standIn.cloudflare.accepts(bearer ?? ''));
    const place = placeIn(path);
    this.calls.push({
      ...{ at: Date.now(), method, host, path, query: String(query), ...place, accepted },
      account: token?.connection.account,
      ...(method !== 'GET' && {
        write: {
          operation: UUID.exec(String(body))?.[0] ?? '',
          body: String(body),
          sha256: createHash('sha256').update(body).digest('hex'),
          idempotencyKey: headers['idempotency-key'] as string | undefined,
        },
      }),
    });
    if (this.plans && accepted && place?.step === STEPS.halfway) {
      const { open, opened } = gate();
      this.plans.held.push(open);
      await opened;
    }
    return json(accepted ? 200 : 401);
  }

  private async issue({ body }: StandInRequest, next: () => Promise<StandInReply>) {
    const form = new URLSearchParams(String(body));
    const known = this.tokens.get(form.get('refresh_token') ?? '')?.connection;
    const connection = known ?? { account: this.accountOfCode.get(form.get('code')!)!, refreshes: [] };
    const refresh: Refresh | undefined = known && { asked: Date.now(), answered: Infinity };
    if (refresh) connection.refreshes.push(refresh);
    else this.connections.push(connection);

    const reply = await next();
    const { access_token, refresh_token } = JSON.parse(String(reply.body));
    if (access_token)
      for (const token of [access_token, refresh_token]) this.tokens.set(token, { connection, refresh });
    if (!refresh) return reply;
    refresh.refused = !access_token;
    if (access_token && this.refresh?.account === connection.account && !this.refresh.held) {
      const { open, opened } = gate();
      this.refresh.held = open;
      await opened;
    }
    refresh.answered = Date.now();
    return reply;
  }
}
