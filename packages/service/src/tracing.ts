import { AsyncLocalStorage } from 'node:async_hooks';
import type { Env } from './env.js';
import type { Log } from './log.js';

/** All that a span may say. Traces leave Tokenward, so none of these is a path, a header, a body or a message. */
export const SPAN_ATTRIBUTES = [
  'http.request.method',
  'http.response.status_code',
  'http.route',
  'server.address',
  'error.type',
  'tokenward.workspace',
  'tokenward.operation',
  'tokenward.assistant',
  'tokenward.action',
  'tokenward.attempt',
  'tokenward.outcome',
] as const;
export type SpanAttributes = Partial<Record<(typeof SPAN_ATTRIBUTES)[number], string | number>>;

export interface Span {
  /** W3C Trace Context. It is for our own apps, and is never sent to a provider. */
  readonly traceparent: string;
  end(attributes: SpanAttributes, failed: boolean): void;
}

/** One app's exporter. While traces are off there is none. */
export abstract class Tracing {
  /** A `parent` that is not a valid traceparent begins a new trace. */
  abstract start(kind: 'SERVER' | 'CLIENT' | 'CONSUMER', name: string, parent: unknown): Span;
  /** Sends what is left, unless the collector is slow. */
  abstract close(): Promise<void>;
}

export type OtlpProtocol = 'http/protobuf' | 'http/json';

/** Reads the settings that turn traces on. The SDK, which is loaded only then, reads the others. */
export async function startTracing(app: string, env: Env, log: Log): Promise<Tracing | undefined> {
  const nameOf = (setting: string): string =>
    env.optional(`OTEL_EXPORTER_OTLP_TRACES_${setting}`)
      ? `OTEL_EXPORTER_OTLP_TRACES_${setting}`
      : `OTEL_EXPORTER_OTLP_${setting}`;
  const endpoint = env.optional(nameOf('ENDPOINT'));
  if (!endpoint || env.optional('OTEL_SDK_DISABLED')?.trim().toLowerCase() === 'true') return undefined;
  if (env.oneOf('OTEL_TRACES_EXPORTER', ['otlp', 'none'], 'otlp') === 'none') return undefined;
  // The SDK would quietly send to localhost instead.
  if (!/^https?:$/.test(URL.parse(endpoint)?.protocol ?? ''))
    throw new Error(`${nameOf('ENDPOINT')} must be an http or https address.`);
  if (env.optional(nameOf('PROTOCOL')) === 'grpc')
    throw new Error(
      `${nameOf('PROTOCOL')} is grpc, which Tokenward does not send. Set http/protobuf, and the collector's HTTP port, which is usually 4318.`,
    );
  const protocol = env.oneOf(nameOf('PROTOCOL'), ['http/protobuf', 'http/json'], 'http/protobuf');
  const { startOtlp } = await import('./tracing-otlp.js');
  return startOtlp(app, protocol, log);
}

const current = new AsyncLocalStorage<string>();

/** What `work` asks of another app, by its internal API or the queue, joins this trace. */
export function inTrace<T>(traceparent: string | undefined, work: () => T): T {
  return traceparent ? current.run(traceparent, work) : work();
}

export const currentTraceparent = (): string | undefined => current.getStore();
