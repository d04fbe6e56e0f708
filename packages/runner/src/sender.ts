import { setTimeout as sleep } from 'node:timers/promises';
import { providerOf, replyFits } from '@tokenward/catalog';
import {
  type AttemptLimits,
  type FetchFrame,
  type FetchReply,
  type JsonObject,
  type Write,
  type WriteOutcome,
} from '@tokenward/contracts';
import {
  EgressError,
  type OutboundRequest,
  type PlannedCall,
  type Reply,
  replyEchoes,
  withoutSecrets,
} from '@tokenward/egress';
import { sha256 } from '@tokenward/schemas';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Credentials } from './credentials.js';
import { CallStopped } from './host.js';
import { retryAfterMs, stateOfWrite } from './replies.js';
import type { AttemptSetting } from './setting.js';

const LONGEST = { auditedPath: 512, reason: 300 };
const MOST_REPEATS = 5;
/** A call that is repeated after a wait needs some time left for itself. */
const LEAST_TIME_MS = 1_000;

/** `echo` is a reply that must be kept from the Action. */
export type Sent = Reply | { error: 'failed' | 'unavailable'; reason: string; echo?: Reply };

/** Sends an attempt's calls, each in these steps: credentials, claim or audit, send, echo check, removal of secrets. */
export class Sender {
  /** Of each write that was claimed, or may have been. */
  readonly outcomes: WriteOutcome[] = [];
  /** Why the latest call brought no reply, and the provider's latest refusal of a write. Neither holds a credential. */
  #trouble: string | undefined;
  #rejection: string | undefined;
  readonly #slots: LimitFunction;
  #sent = 0;

  constructor(
    private readonly setting: AttemptSetting,
    private readonly limits: AttemptLimits,
    private readonly credentials: Credentials,
  ) {
    this.#slots = pLimit(limits.callsAtOnce);
  }

  /** Adds what may explain a failure of the Action, unless its message says so. */
  explain(message: string): string {
    if (this.#trouble)
      return message.includes(this.#trouble) ? message : `${message} (Last provider call: ${this.#trouble})`;
    return this.#rejection ? `${message} (${this.#rejection})` : message;
  }

  /** Once `unwanted` is aborted, it is not begun or repeated. `details` are for the audit log. */
  read(call: PlannedCall, unwanted?: AbortSignal, details: JsonObject = {}): Promise<Sent> {
    const once = async (): Promise<Sent> => {
      unwanted?.throwIfAborted();
      const request = await this.credentials.place(call);
      const described = this.#describe(call);
      this.setting.host.record('provider.call', { ...described, may_write: false, ...details });
      await this.setting.host.flush();
      return this.#exchange(request, call, described.call);
    };
    return this.#slots(async () => {
      let sent = await once();
      if (await this.#renewed(call, sent)) sent = await once();
      for (let repeats = 0; repeats < MOST_REPEATS && (await this.#waitedOut(sent, unwanted)); repeats++)
        sent = await once();
      return sent;
    });
  }

  write(
    call: PlannedCall,
    terms: Pick<Write, 'key' | 'keyed'>,
  ): Promise<{ sent: Sent; outcome: WriteOutcome }> {
    return this.#slots(async () => {
      // Or it could wait for its slot past the deadline, with a write's reply unread or a plan half applied.
      await this.setting.slot?.keep();
      const request = await this.credentials.place(call);
      const body = { body_bytes: call.body?.length ?? 0, body_sha256: sha256(call.body ?? '') };
      const write = { ...this.#describe(call), ...terms, ...body };
      const outcome: WriteOutcome = { call: write.call, state: 'not_sent', status: null };
      this.outcomes.push(outcome);
      if (!(await this.setting.host.claim(write)))
        throw new CallStopped('refused', 'attempt_superseded', 'The operation was stopped or taken over.');

      outcome.state = 'unknown';
      const sent = await this.#exchange(request, call, write.call).catch((error: unknown) => {
        if (error instanceof CallStopped) outcome.state = 'not_sent';
        throw error;
      });
      const reply = 'error' in sent ? sent.echo : sent;
      if (reply)
        [outcome.state, outcome.status] = [
          this.setting.protocol?.stateAfter(reply) ?? stateOfWrite(call, reply, this.setting.catalog),
          reply.status,
        ];
      else if ('error' in sent && sent.error === 'unavailable') outcome.state = 'not_sent';
      if (outcome.state === 'rejected' && !this.setting.protocol) this.#noteRejection(write, outcome, sent);
      await this.#renewed(call, sent);
      return { sent, outcome };
    });
  }

  /** Audits a call that is not sent, and gives what the Action is told. */
  refuse(frame: Pick<FetchFrame, 'method' | 'url'>, { code, reason, message }: CallStopped): FetchReply {
    this.#trouble = message;
    this.setting.host.record('provider.refused', { ...target(frame), reason, detail: message });
    return this.#failure(code, message);
  }

  forAction(sent: Sent): FetchReply {
    return 'error' in sent
      ? this.#failure(sent.error, sent.reason)
      : { ...sent, body: sent.body.toString('base64') };
  }

  /** False, without the whole wait, if it would outlast the attempt or `unwanted` is aborted. */
  async pause(ms: number, unwanted?: AbortSignal): Promise<boolean> {
    if (Date.now() + ms + LEAST_TIME_MS > this.setting.deadline) return false;
    return sleep(ms, true, { signal: unwanted }).catch(() => false);
  }

  #failure(error: CallStopped['code'] | 'failed', reason: string): FetchReply {
    return this.setting.manifest.shimpz.spec === 1 && error !== 'refused' ? { error } : { error, reason };
  }

  #describe({ method, url, integration, storedInputs }: PlannedCall) {
    const credentials = [...(integration ? [integration.provider] : []), ...storedInputs];
    return { call: ++this.#sent, ...target({ method, url: url.href }), credentials };
  }

  async #exchange(
    request: OutboundRequest,
    { timeoutMs, integration }: PlannedCall,
    call: number,
  ): Promise<Sent> {
    const { host, client, catalog, deadline, slot } = this.setting;
    const started = Date.now();
    const record = (outcome: JsonObject): void =>
      host.record('provider.reply', { call, ms: Date.now() - started, ...outcome });
    try {
      if (started >= deadline) throw new EgressError('timed_out', false);
      const reply = await client.send(
        request,
        Math.min(timeoutMs, deadline - started),
        this.limits.responseBodyBytes,
        (bytes) => slot?.count(bytes),
      );
      const echoed = replyEchoes(reply, await this.credentials.all());
      const cleaned = echoed ? reply : withoutSecrets(reply, { ...request, integration }, catalog);
      record({ status: reply.status, ...(echoed && { error: 'credential_echoed' }) });
      this.#trouble = echoed ? 'The reply echoed a credential and was discarded.' : undefined;
      if (this.#trouble) return { error: 'failed', reason: this.#trouble, echo: reply };
      return cleaned;
    } catch (error) {
      if (!(error instanceof EgressError)) throw error;
      if (error.code === 'address_not_public') throw new CallStopped('refused', error.code, error.message);
      record({ error: error.code, sent: error.sent });
      this.#trouble = error.message;
      return { error: error.sent ? 'failed' : 'unavailable', reason: error.message };
    }
  }

  /** When the provider calls the token dead, gets a new one. */
  async #renewed({ integration }: PlannedCall, sent: Sent): Promise<boolean> {
    const provider = integration && providerOf(this.setting.catalog, integration.provider);
    if ('error' in sent || !provider || !replyFits(provider.dead_token, sent.status, sent.body)) return false;
    return this.credentials.renew(provider.id).catch((error: unknown) => {
      if (!(error instanceof CallStopped)) throw error;
      this.#trouble = error.message;
      return false;
    });
  }

  async #waitedOut(sent: Sent, unwanted?: AbortSignal): Promise<boolean> {
    if (this.setting.manifest.shimpz.spec === 1 || 'error' in sent || ![429, 503].includes(sent.status))
      return false;
    const ms = retryAfterMs(sent);
    return ms !== undefined && this.pause(ms, unwanted);
  }

  #noteRejection({ host, method, path }: Write, { status }: WriteOutcome, sent: Sent): void {
    const said =
      'error' in sent ? '' : sent.body.toString('utf8', 0, LONGEST.reason).replace(/\s+/g, ' ').trim();
    this.#rejection = `${host} answered ${method} ${path} with ${status}${said ? `: ${said}` : ''}`;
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
    host: parsed?.host.slice(0, 253) ?? '',
    path: parsed?.hostname ? parsed.pathname.slice(0, LONGEST.auditedPath) : '',
  };
}
