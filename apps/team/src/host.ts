import { randomUUID } from 'node:crypto';
import {
  type AttemptGrant,
  type AuditEvent,
  auditEvent,
  type AuditEventType,
  type JsonObject,
  operationDetails,
  Secret,
  type Write,
  type WriteOutcome,
} from '@tokenward/contracts';
import type { Queues } from '@tokenward/queue';
import { type AttemptHost, type Bearer, CallStopped } from '@tokenward/runner';
import { inTrace, Problem, retry } from '@tokenward/service';
import type { InternalApis } from './internal-apis.js';

/** Serves one attempt with its grant: credentials from the broker, the claims from the Controller, and the audit queue. */
export class GrantedHost implements AttemptHost {
  readonly runnerId = randomUUID();
  readonly events: AuditEvent[] = [];
  /** Those that fail to leave are still in the report. */
  readonly #unsent: AuditEvent[] = [];

  constructor(
    private readonly grant: AttemptGrant,
    private readonly token: string,
    private readonly apis: InternalApis,
    private readonly queues: Queues,
    private readonly traceparent: string | undefined,
  ) {}

  async bearer(provider: string, dead?: Bearer): Promise<Bearer> {
    const body = { grant: this.token, provider, dead_generation: dead?.generation };
    // All that the broker's answer depends on.
    const { workspace_id, assistant, personal, connections } = this.grant;
    const lane = JSON.stringify([
      workspace_id,
      assistant,
      personal,
      provider,
      connections[provider],
      dead?.generation,
    ]);
    const reply = await this.#ask(() => this.apis.tokens.add({ body, exp: this.grant.exp }, lane));
    return {
      token: new Secret(reply.access_token),
      pasted: reply.pasted,
      scopes: reply.granted_scopes,
      generation: reply.generation,
      routesVersion: reply.routes_version,
    };
  }

  async storedInput(name: string): Promise<Secret> {
    if (!Object.hasOwn(this.grant.stored_inputs, name)) {
      throw new CallStopped(
        'credential-missing',
        'credential_missing',
        `The Stored Input ${name} is not held. Request it first.`,
      );
    }
    const reply = await this.#ask(() =>
      this.apis.broker.post('/team/stored-input', { grant: this.token, name }),
    );
    return new Secret(reply.value);
  }

  async claim(write: Write): Promise<boolean> {
    const body = { grant: this.token, runner_id: this.runnerId, write, events: this.#unsent.splice(0) };
    return (await this.#ask(() => this.apis.controller.post('/team/claim', body))).claimed;
  }

  async store(outcome: WriteOutcome): Promise<void> {
    const body = { grant: this.token, runner_id: this.runnerId, outcome, events: this.#unsent.splice(0) };
    await this.#ask(() => this.apis.controller.post('/team/reply', body));
  }

  record(type: AuditEventType, details: JsonObject): void {
    const { workspace_id, operation_id, attempt, personal } = this.grant;
    const event = auditEvent(
      workspace_id,
      type,
      { attempt, ...operationDetails(type, details, personal) },
      operation_id,
    );
    this.events.push(event);
    this.#unsent.push(event);
  }

  async flush(): Promise<void> {
    const fresh = this.#unsent.splice(0);
    await this.#ask(() => this.queues.sendAudit(fresh));
  }

  async #ask<T>(step: () => Promise<T>): Promise<T> {
    try {
      return await inTrace(this.traceparent, () => retry(step, this.grant.exp * 1000 - Date.now()));
    } catch (error) {
      if (!(error instanceof Problem))
        throw new CallStopped('unavailable', 'unavailable', 'The audit queue does not answer.');
      throw new CallStopped(
        error.code === 'credential_missing' ? 'credential-missing' : 'unavailable',
        error.code,
        error.message,
      );
    }
  }
}
