import type { AttemptOutcome, AuditEvent } from '@tokenward/contracts';
import { Counter, Histogram } from '@tokenward/service';

const buckets = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 60];

const attempts = new Histogram({
  name: 'tokenward_attempt_duration_seconds',
  help: 'Attempts that started, from the start of the Action to its end.',
  labelNames: ['outcome'],
  buckets,
});
const calls = new Histogram({
  name: 'tokenward_provider_call_duration_seconds',
  help: 'Provider calls, by the class of their status or by their error.',
  labelNames: ['result'],
  buckets,
});
const refusals = new Counter({
  name: 'tokenward_provider_calls_refused_total',
  help: 'Provider calls that Team did not send.',
  labelNames: ['reason'],
});

/** An attempt's audit events already hold its timings, so a call pays nothing for its metrics. */
export function measureAttempt(outcome: AttemptOutcome, events: readonly AuditEvent[]): void {
  for (const { type, at, details } of events) {
    if (type === 'attempt.started') {
      const label = outcome.type === 'failure' ? outcome.error.code : outcome.type;
      attempts.observe({ outcome: label }, (Date.now() - Date.parse(at)) / 1000);
    } else if (type === 'provider.reply') {
      const result = String(details.error ?? `${Math.floor(Number(details.status) / 100)}xx`);
      calls.observe({ result }, Number(details.ms) / 1000);
    } else if (type === 'provider.refused') {
      refusals.inc({ reason: String(details.reason) });
    }
  }
}
