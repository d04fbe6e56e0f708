import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { ExportResultCode, parseTraceParent } from '@opentelemetry/core';
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor, type SpanExporter } from '@opentelemetry/sdk-trace-base';
import type { Log } from './log.js';
import { type OtlpProtocol, SPAN_ATTRIBUTES, type Tracing } from './tracing.js';

const LAST_EXPORT_MS = 2_000;

/** Nothing is registered globally, so three apps can share a process, and no library adds spans of its own. */
export async function startOtlp(app: string, protocol: OtlpProtocol, log: Log): Promise<Tracing> {
  const { OTLPTraceExporter } = await (protocol === 'http/json'
    ? import('@opentelemetry/exporter-trace-otlp-http')
    : import('@opentelemetry/exporter-trace-otlp-proto'));
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': `tokenward-${app}`, 'tokenward.app': app }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(warningOfFailure(new OTLPTraceExporter(), log))],
  });
  const tracer = provider.getTracer('tokenward');
  return {
    start(kind, name, parent) {
      // A caller's `tracestate` and `baggage` are free text, so they are not taken over.
      const remote = typeof parent === 'string' && parseTraceParent(parent);
      const context = remote
        ? trace.setSpanContext(ROOT_CONTEXT, { ...remote, isRemote: true })
        : ROOT_CONTEXT;
      const span = tracer.startSpan(name, { kind: SpanKind[kind] }, context);
      const { traceId, spanId, traceFlags } = span.spanContext();
      return {
        traceparent: `00-${traceId}-${spanId}-${traceFlags.toString(16).padStart(2, '0')}`,
        end(attributes, failed) {
          span.setAttributes(Object.fromEntries(SPAN_ATTRIBUTES.map((key) => [key, attributes[key]])));
          if (failed) span.setStatus({ code: SpanStatusCode.ERROR });
          span.end();
        },
      };
    },
    close: () =>
      Promise.race([
        provider.shutdown().catch(() => undefined),
        sleep(LAST_EXPORT_MS, undefined, { ref: false }),
      ]),
  };
}

/** Once for each outage. The error itself is left out, as it may quote the collector's address or its reply. */
function warningOfFailure(exporter: SpanExporter, log: Log): SpanExporter {
  let failing = false;
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        const failed = result.code === ExportResultCode.FAILED;
        const { code } = (result.error ?? {}) as { code?: string | number };
        if (failed && !failing)
          log.warn({ code }, 'The collector does not take traces, so they are dropped.');
        failing = failed;
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}
