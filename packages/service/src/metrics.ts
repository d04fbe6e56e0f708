import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { Counter, Gauge, register } from 'prom-client';

// Metrics belong to the process, so under `up` each private port shows those of all three apps.
// A label's values come from a closed set in the code, and never from a caller, an Assistant or a provider.
export { Counter, Gauge, Histogram } from 'prom-client';

export const requestsRefused = new Counter({
  name: 'tokenward_requests_refused_total',
  help: 'HTTP requests answered with a problem document.',
  labelNames: ['code'],
});

new Gauge({
  name: 'process_resident_memory_bytes',
  help: "This process's resident memory, without its sandboxes.",
  collect() {
    this.set(process.memoryUsage.rss());
  },
});

/** Serves `/metrics` to whoever can reach the app, so it is for private ports. `measure` runs before each reading. */
export function serveMetrics(app: NestFastifyApplication, measure?: () => Promise<void>): void {
  app
    .getHttpAdapter()
    .getInstance()
    .get('/metrics', async (_request, reply) => {
      await measure?.();
      return reply.type(register.contentType).send(await register.metrics());
    });
}
