import { createHmac } from 'node:crypto';
import { Injectable, Optional } from '@nestjs/common';
import { type Catalog, LiveCatalog } from '@tokenward/catalog';
import type {
  AttemptGrant,
  EndReport,
  Format,
  InvocationFrame,
  OperationErrorCode,
  OperationRecord,
} from '@tokenward/contracts';
import { GuardedClient } from '@tokenward/egress';
import { Queues } from '@tokenward/queue';
import { type AttemptEnd, runAttempt, type Slot } from '@tokenward/runner';
import { RuntimeUnavailableError } from '@tokenward/sandbox';
import { inTrace, Log, retry, Tracing } from '@tokenward/service';
import { AttemptTrace } from './attempt-trace.js';
import { Catalogs } from './catalogs.js';
import { InternalApis } from './internal-apis.js';
import { GrantedHost } from './host.js';
import { measureAttempt } from './metrics.js';
import { type Runnable, Packages } from './packages.js';
import { Settings } from './settings.js';

/** An attempt that ends sooner goes straight from `queued` to its result, which saves a message and a write. */
const ANNOUNCE_AFTER_MS = 250;

/** Runs granted attempts and writes their reports. */
@Injectable()
export class Attempts {
  readonly #stopping = new AbortController();
  /** Format 1 reaches public addresses only. */
  readonly #clients: Record<Format, GuardedClient>;

  constructor(
    { current: { privateHosts } }: LiveCatalog,
    private readonly catalogs: Catalogs,
    private readonly settings: Settings,
    private readonly log: Log,
    private readonly queues: Queues,
    private readonly apis: InternalApis,
    private readonly packages: Packages,
    @Optional() private readonly tracing?: Tracing,
  ) {
    const { proxy } = settings;
    this.#clients = { 1: new GuardedClient({ proxy }), 2: new GuardedClient({ proxy, privateHosts }) };
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.#clients).map((client) => client.close()));
  }

  /** Has each plan that is being applied stop after its present write, for another Team to go on with. */
  pausePlans(): void {
    this.#stopping.abort();
  }

  async run(
    grant: AttemptGrant,
    token: string,
    invocation: InvocationFrame,
    parent: unknown,
    slot: Slot,
  ): Promise<EndReport> {
    const { operation_id, attempt } = grant;
    const trace = this.tracing && new AttemptTrace(this.tracing, grant, parent);
    const traceparent = trace?.traceparent;
    const host = new GrantedHost(grant, token, this.apis, this.queues, traceparent);
    const announce = setTimeout(() => {
      this.queues.sendReport({ purpose: 'start', operation_id, attempt }).catch(() => undefined);
    }, ANNOUNCE_AFTER_MS);

    const ending = await inTrace(traceparent, () =>
      this.#attempt(grant, token, invocation, host, trace, slot),
    )
      .catch((error: unknown) => {
        trace?.end();
        throw error;
      })
      .finally(() => clearTimeout(announce));
    trace?.end(ending.outcome);
    // The report is sent first.
    setImmediate(() => {
      measureAttempt(ending.outcome, host.events);
      this.log.info({ operation_id, attempt, outcome: ending.outcome.type }, 'An attempt ended.');
    });
    return {
      purpose: 'end',
      operation_id,
      attempt,
      runner_id: host.runnerId,
      events: host.events,
      traceparent,
      ...ending,
    };
  }

  async #attempt(
    grant: AttemptGrant,
    token: string,
    invocation: InvocationFrame,
    host: GrantedHost,
    trace: AttemptTrace | undefined,
    slot: Slot,
  ): Promise<AttemptEnd> {
    let catalog: Catalog;
    let loaded: Runnable;
    let record: OperationRecord | undefined;
    try {
      catalog = await this.catalogs.of(grant);
      loaded = await this.packages.get(grant, token);
      if (grant.authorization || loaded.manifest.shimpz.spec === 2)
        await this.#deliverFiles(invocation, token);
      if (grant.recorded)
        record = await retry(() => this.apis.controller.post('/team/record', { grant: token }));
    } catch (err) {
      if (err instanceof RuntimeUnavailableError) return notRun('runtime_unavailable', err.message);
      this.log.error({ err, operation_id: grant.operation_id }, 'An attempt could not be prepared.');
      return notRun('attempt_lost', 'Team could not load the Assistant, its file or its record.');
    }

    // Rather than run with less than its time, it goes back for a new grant.
    const deadline = Date.now() + grant.time_limit_ms;
    if (deadline > grant.exp * 1000)
      return notRun('attempt_lost', 'The attempt waited too long in the queue.');

    void slot.count(JSON.stringify([invocation, record]).length);
    host.record('attempt.started', { action: grant.action });
    const client = this.#clients[loaded.manifest.shimpz.spec];
    return runAttempt({
      ...loaded,
      authorization: grant.authorization,
      catalog,
      client: trace?.watch(client) ?? client,
      host,
      slot,
      invocation,
      deadline,
      record,
      keepsLog: loaded.manifest.shimpz.spec === 2,
      stopping: this.#stopping.signal,
      // Derived here, so that it is in neither the queue nor the database.
      seed: createHmac('sha256', this.settings.controllerSecret.reveal())
        .update(`seed of ${grant.operation_id}`)
        .digest('hex'),
    });
  }

  async #deliverFiles({ files }: InvocationFrame, grant: string): Promise<void> {
    for (const [id, file] of Object.entries(files)) {
      const { base64 } = await retry(() => this.apis.controller.post('/team/file', { grant, id }));
      file.content = { type: 'delivered', base64 };
    }
  }
}

function notRun(code: OperationErrorCode, message: string): AttemptEnd {
  return { outcome: { type: 'failure', error: { code, message } }, writes: [] };
}
