import { isDeadTokenReply } from '@tokenward/catalog';
import type { FetchFrame, FetchReply, JsonObject, Secret, Write } from '@tokenward/contracts';
import {
  type CallContext,
  EgressError,
  type GuardedClient,
  placeCredentials,
  planCall,
  type PlannedCall,
  type Reply,
  replyEchoes,
} from '@tokenward/egress';
import { sha256 } from '@tokenward/schemas';
import { type AttemptHost, type Bearer, CallStopped } from './host.js';
import { carriesKey } from './idempotency.js';
import { Writes } from './writes.js';

const LONGEST_AUDITED_PATH = 512;

type Sent = Reply | { error: 'failed' | 'unavailable' };

export interface CallSetting extends CallContext {
  client: GuardedClient;
  host: AttemptHost;
  /** In milliseconds since the epoch. Nothing is sent after it. */
  deadline: number;
}

/** The provider calls of one attempt, each in order: policy, credentials, claim or audit, send, echo check. */
export class ProviderCalls {
  readonly writes = new Writes();
  /** Every credential that was placed so far. */
  readonly placed: Secret[] = [];
  /** Why the latest call brought no reply, in words that hold no credential. */
  #trouble: string | undefined;

  readonly #bearers = new Map<string, Promise<Bearer>>();
  #sent = 0;

  constructor(private readonly setting: CallSetting & { operationId: string }) {}

  get trouble(): string | undefined {
    return this.#trouble && `Last provider call: ${this.#trouble}`;
  }

  /** Asks for the bearers while the sandbox starts, unless the attempt must first end with a request. */
  prepare(): void {
    const { action, authorization } = this.setting;
    if (action.human_requests.length > 0 && !authorization) return;
    for (const provider of action.integrations) void this.#bearer(provider);
  }

  async fetch(frame: FetchFrame): Promise<FetchReply> {
    this.#trouble = undefined;
    try {
      const plan = planCall(frame, this.setting);
      if (!plan.ok) throw new CallStopped('refused', plan.refusal.reason, plan.refusal.detail);
      const reply = await this.#sendWithLiveToken(plan.call);
      return 'error' in reply ? reply : { ...reply, body: reply.body.toString('base64') };
    } catch (error) {
      if (!(error instanceof CallStopped)) throw error;
      this.#trouble = error.message;
      this.setting.host.record('provider.refused', {
        ...target(frame),
        reason: error.reason,
        detail: error.message,
      });
      return { error: error.code };
    }
  }

  /** When the provider calls the token dead, gets a new one, once, and repeats the call if it only reads. */
  async #sendWithLiveToken(call: PlannedCall): Promise<Sent> {
    const reply = await this.#send(call);
    const provider = this.setting.catalog.get(call.integration?.provider ?? '');
    if ('error' in reply || !provider || !isDeadTokenReply(provider, reply.status, reply.body)) return reply;

    const dead = await this.#bearer(provider.id);
    const fresh = await this.setting.host.bearer(provider.id, dead).catch((error: unknown) => {
      if (!(error instanceof CallStopped)) throw error;
      this.#trouble = error.message;
    });
    if (!fresh || fresh.generation === dead.generation) return reply;
    this.#bearers.set(provider.id, Promise.resolve(fresh));
    return call.mayWrite ? reply : this.#send(call);
  }

  async #send(call: PlannedCall): Promise<Sent> {
    const { host, client, manifest, deadline } = this.setting;
    const storedInputs = new Map<string, Secret>();
    for (const id of call.storedInputs) storedInputs.set(id, await host.storedInput(id));
    const { request, placed } = placeCredentials(call, manifest, {
      bearer: await this.#bearerFor(call),
      storedInputs,
    });
    this.placed.push(...placed.filter((secret) => !this.placed.includes(secret)));

    const described = {
      call: ++this.#sent,
      ...target({ method: call.method, url: call.url.href }),
      credentials: [...(call.integration ? [call.integration.provider] : []), ...call.storedInputs],
    };
    const write = call.mayWrite ? await this.#claim(call, described) : undefined;
    if (!write) {
      host.record('provider.call', { ...described, may_write: false });
      await host.flush();
    }

    const started = Date.now();
    const record = (outcome: JsonObject): void =>
      host.record('provider.reply', { call: described.call, ms: Date.now() - started, ...outcome });
    try {
      if (started >= deadline) throw new EgressError('timed_out', false);
      const reply = await client.send(request, Math.min(call.timeoutMs, deadline - started));
      const echoed = replyEchoes(reply, this.placed);
      if (write) this.writes.replied(write, reply.status, echoed ? undefined : reply.body);
      record({ status: reply.status, ...(echoed && { error: 'credential_echoed' }) });
      if (!echoed) return reply;
      this.#trouble = 'The reply echoed a credential and was discarded.';
      return { error: 'failed' };
    } catch (error) {
      if (write && (!(error instanceof EgressError) || error.sent)) this.writes.lost(write);
      if (!(error instanceof EgressError)) throw error;
      if (error.code === 'address_not_public') throw new CallStopped('refused', error.code, error.message);
      record({ error: error.code, sent: error.sent });
      this.#trouble = error.message;
      return { error: error.sent ? 'failed' : 'unavailable' };
    }
  }

  #bearer(provider: string): Promise<Bearer> {
    const bearer = this.#bearers.get(provider) ?? this.setting.host.bearer(provider);
    this.#bearers.set(provider, bearer);
    // After a failure, the next call asks again.
    bearer.catch(() => this.#bearers.delete(provider));
    return bearer;
  }

  async #bearerFor({ integration }: PlannedCall): Promise<Secret | undefined> {
    if (!integration) return undefined;
    const bearer = await this.#bearer(integration.provider);
    if (integration.scopes.some((scope) => bearer.scopes.includes(scope))) return bearer.token;
    const detail = `The call needs the scope ${integration.scopes.join(' or ')}, which was not granted.`;
    throw new CallStopped('refused', 'scope_not_granted', detail);
  }

  async #claim(
    call: PlannedCall,
    described: Omit<Write, 'keyed' | 'body_bytes' | 'body_sha256'>,
  ): Promise<Write> {
    const { action, operationId, host } = this.setting;
    const write = {
      ...described,
      keyed: carriesKey(call, action.idempotency, operationId),
      body_bytes: call.body?.length ?? 0,
      body_sha256: sha256(call.body ?? ''),
    };
    if (!this.writes.begin(write)) {
      const detail = 'An earlier write may have happened, so no other is sent.';
      throw new CallStopped('refused', 'earlier_write_unknown', detail);
    }
    if (await host.claim(write)) return write;
    throw new CallStopped('refused', 'attempt_superseded', 'The operation was stopped or taken over.');
  }
}

/** What the audit log says of a call: never its query, headers or body. */
function target({
  method,
  url,
}: Pick<FetchFrame, 'method' | 'url'>): Pick<Write, 'method' | 'host' | 'path'> {
  const parsed = URL.parse(url);
  return {
    method: method.slice(0, 16),
    host: parsed?.hostname.slice(0, 253) ?? '',
    path: parsed?.hostname ? parsed.pathname.slice(0, LONGEST_AUDITED_PATH) : '',
  };
}
