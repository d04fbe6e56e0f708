import type { AttemptGrant, AttemptOutcome } from '@tokenward/contracts';
import { EgressError, type GuardedClient } from '@tokenward/egress';
import type { Span, Tracing } from '@tokenward/service';

type Client = Pick<GuardedClient, 'send'>;

/** An attempt's span, and one below it for each provider call. */
export class AttemptTrace {
  readonly #span: Span;
  readonly traceparent: string;

  constructor(
    private readonly tracing: Tracing,
    private readonly grant: AttemptGrant,
    parent: unknown,
  ) {
    this.#span = tracing.start('CONSUMER', 'attempt', parent);
    this.traceparent = this.#span.traceparent;
  }

  /** The request itself is not changed, so a provider learns nothing of the trace. */
  watch(client: Client): Client {
    return {
      send: async (request, ...limits) => {
        const span = this.tracing.start('CLIENT', request.method, this.traceparent);
        const call = { 'http.request.method': request.method, 'server.address': request.url.hostname };
        try {
          const reply = await client.send(request, ...limits);
          span.end({ ...call, 'http.response.status_code': reply.status }, reply.status >= 400);
          return reply;
        } catch (error) {
          span.end({ ...call, 'error.type': error instanceof EgressError ? error.code : 'internal' }, true);
          throw error;
        }
      },
    };
  }

  /** With no outcome, Team itself has failed. */
  end(outcome?: AttemptOutcome): void {
    const { workspace_id, operation_id, assistant, action, attempt } = this.grant;
    const error = outcome ? (outcome.type === 'failure' ? outcome.error.code : undefined) : 'internal';
    this.#span.end(
      {
        'tokenward.workspace': workspace_id,
        'tokenward.operation': operation_id,
        'tokenward.assistant': assistant,
        'tokenward.action': action,
        'tokenward.attempt': attempt,
        'tokenward.outcome': outcome?.type,
        'error.type': error,
      },
      error !== undefined,
    );
  }
}
