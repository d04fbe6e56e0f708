import type { AddressInfo } from 'node:net';
import { setFlagsFromString } from 'node:v8';
import { Controller, Get, Module, type ModuleMetadata } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyServerOptions } from 'fastify';
import type { Address } from './env.js';
import { Log } from './log.js';
import { type Explain, ProblemFilter } from './problem.js';
import { traceRequests } from './request-spans.js';
import type { Tracing } from './tracing.js';

export interface RunningApp {
  url: string;
  close(): Promise<void>;
}

type AppOptions = Pick<
  FastifyServerOptions,
  'bodyLimit' | 'onConstructorPoisoning' | 'onProtoPoisoning' | 'requestTimeout' | 'trustProxy'
> & { explain?: Explain; tracing?: Tracing };

@Module({})
class AppModule {}

/** A Nest app on Fastify that answers errors with problem documents. `Log` can be injected. */
export async function createApp(
  metadata: ModuleMetadata,
  log: Log,
  { explain, tracing, ...options }: AppOptions = {},
): Promise<NestFastifyApplication> {
  // On a machine with memory to spare, V8 would let garbage reach three times the live heap before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  const app = await NestFactory.create<NestFastifyApplication>(
    {
      ...metadata,
      module: AppModule,
      providers: [{ provide: Log, useValue: log }, ...(metadata.providers ?? [])],
    },
    new FastifyAdapter({ requestTimeout: 120_000, ...options }),
    // Without Nest's parsers no route takes a form, so another site's page cannot post one.
    { logger: false, abortOnError: false, bodyParser: false },
  );
  // A connection that is busy at shutdown would otherwise be kept alive, and the process with it, for over a minute.
  app
    .getHttpAdapter()
    .getInstance()
    .addHook('preClose', async () => void (app.getHttpServer().keepAliveTimeout = 1));
  if (tracing) traceRequests(app.getHttpAdapter().getInstance(), tracing);
  return app.useGlobalFilters(new ProblemFilter(log, explain));
}

/** Starts the app and returns its address. An app that cannot start is closed. */
export async function listen(app: NestFastifyApplication, { host, port }: Address): Promise<string> {
  try {
    await app.listen(port, host);
  } catch (error) {
    await app.close();
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    throw new Error(`Port ${port} is taken by another program.`, { cause: error });
  }
  return `http://${host}:${(app.getHttpServer().address() as AddressInfo).port}`;
}

/** `/healthz` for the apps that have no public API. */
@Controller()
export class HealthController {
  @Get('healthz')
  health(): { ok: true } {
    return { ok: true };
  }
}
