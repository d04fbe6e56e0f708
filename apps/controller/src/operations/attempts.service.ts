import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import {
  type AttemptGrant,
  type AttemptOutcome,
  type AuditEvent,
  type ControllerApiForTeam,
  type EndReport,
  isLive,
  type OperationErrorCode,
  type OperationRecord,
  type Report,
} from '@tokenward/contracts';
import { Database } from '@tokenward/database';
import { describeWrite } from '@tokenward/plans';
import { Queues } from '@tokenward/queue';
import { renderRequest, requestProblem, validateValue } from '@tokenward/schemas';
import { aboutOperation, inTrace, Problem } from '@tokenward/service';
import { LRUCache } from 'lru-cache';
import { Admission } from '../assistants/admission.service.js';
import { Assistants } from '../assistants/assistants.service.js';
import { actionOf } from '../assistants/release.js';
import { Runtimes } from '../assistants/runtime.service.js';
import { Credentials } from '../connections/credentials.service.js';
import { StoredInputs } from '../connections/stored-inputs.service.js';
import { Settings } from '../platform/settings.js';
import { Watermark } from '../platform/watermark.service.js';
import type { Outcome } from './events.js';
import { Files } from './files.service.js';
import { Journal, noSuchOperation } from './journal.service.js';
import { answersOf, credentialIds, type Operation, requestOf } from './operation.js';
import { OperationsRepository } from './operations.repository.js';
import { Settlements } from './settlements.service.js';
import { Writes } from './writes.service.js';

/** The Controller's side of an attempt: what Team asks for while it runs, and what Team reports. */
@Injectable()
export class Attempts implements OnApplicationBootstrap {
  /** An event comes both on the audit queue and in its report. These are stored, so their second copy can be left out. */
  readonly #stored = new LRUCache<string, true>({ max: 10_000 });

  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly watermark: Watermark,
    private readonly admission: Admission,
    private readonly assistants: Assistants,
    private readonly runtimes: Runtimes,
    private readonly credentials: Credentials,
    private readonly storedInputs: StoredInputs,
    private readonly files: Files,
    private readonly writes: Writes,
    private readonly operations: OperationsRepository,
    private readonly journal: Journal,
    private readonly settlements: Settlements,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    this.queues.onAudit((events) => this.#storeOnce(events, (fresh) => this.db.record(...fresh)));
    await this.queues.onReport((report) => this.#receive(report));
  }

  /** The operation's own file and, in format 1, only once a person has authorized it. */
  async file(grant: AttemptGrant, id: string): Promise<Uint8Array | undefined> {
    const operation = await this.journal.during(grant.operation_id, grant.attempt);
    const { contract } = await this.assistants.release(grant);
    return (grant.authorization || contract.version === 2) && operation?.files.some((file) => file.id === id)
      ? this.files.content(id)
      : undefined;
  }

  async record({ operation_id }: AttemptGrant): Promise<OperationRecord> {
    return this.writes.record(await this.journal.read(operation_id));
  }

  /** Whether the runner may send this write. */
  async claim(
    grant: AttemptGrant,
    { runner_id: runner, write, events }: ControllerApiForTeam['/team/claim']['body'],
  ): Promise<boolean> {
    const { operation_id, attempt, time_limit_ms: timeLimitMs } = grant;
    const known = await this.journal.during(operation_id, attempt);
    if (!known) throw noSuchOperation();
    const approved = write.key ? undefined : await this.#approvedWording(known);
    const { operation } = await this.journal.apply(
      known,
      { type: 'claimed', attempt, runner, write, timeLimitMs, approved },
      events,
    );
    const claimed = operation.calls.some(
      (call) => call.state === 'unknown' && call.claim_attempt === attempt && call.claim_call === write.call,
    );
    if (!claimed || operation.claimed_by !== runner || !isLive(operation.status)) return false;
    await this.watermark.raise();
    return true;
  }

  async storeReply(
    { operation_id, attempt }: AttemptGrant,
    { runner_id: runner, outcome, events }: ControllerApiForTeam['/team/reply']['body'],
  ): Promise<void> {
    const known = await this.journal.during(operation_id, attempt);
    if (known) await this.journal.apply(known, { type: 'replied', attempt, runner, outcome }, events);
  }

  #receive(report: Report): Promise<void> {
    switch (report.purpose) {
      case 'derive':
        return this.admission.receive(report);
      case 'runtime':
        return this.runtimes.receive(report);
      case 'start':
        return this.#start(report.operation_id, report.attempt).catch(aboutOperation(report.operation_id));
      case 'end':
        return inTrace(report.traceparent, () => this.end(report)).catch(aboutOperation(report.operation_id));
    }
  }

  async #start(id: string, attempt: number): Promise<void> {
    const known = await this.journal.during(id, attempt);
    if (known) await this.journal.apply(known, { type: 'started', attempt });
  }

  async end({
    operation_id,
    attempt,
    runner_id: runner,
    writes,
    events,
    replay,
    log,
    ...report
  }: EndReport): Promise<void> {
    const known = await this.journal.during(operation_id, attempt);
    if (known?.attempt !== attempt) return this.db.record(...events);
    // First, so that whoever sees the attempt's end finds its log.
    if (log) await this.operations.saveLog(operation_id, attempt, log);
    const outcome = await this.#validate(known, report.outcome);
    const { operation, change } = await this.#storeOnce(events, (fresh) =>
      this.journal.apply(known, { type: 'ended', attempt, runner, outcome, writes, replay }, fresh),
    );
    if (operation.expires_at) await this.files.keep(operation.files, operation.expires_at);
    if (change && operation.caller_kind === 'verifier' && outcome.type === 'result')
      await this.settlements.takeFinding(operation, outcome.result);
  }

  async #storeOnce<T>(events: AuditEvent[], store: (fresh: AuditEvent[]) => Promise<T>): Promise<T> {
    const result = await store(events.filter(({ id }) => !this.#stored.has(id)));
    for (const { id } of events) this.#stored.set(id, true);
    return result;
  }

  /** Neither the Action nor Team is trusted to have kept to the contract. */
  async #validate(operation: Operation, outcome: AttemptOutcome): Promise<Outcome> {
    const { workspace_id, assistant } = operation;
    const release = await this.assistants.release(operation);
    const action = actionOf(release, operation.action);
    const failure = (code: OperationErrorCode, message: string): Outcome => ({
      type: 'failure',
      error: { code, message },
    });
    switch (outcome.type) {
      case 'failure': {
        const reconnect = await this.credentials.howToReconnect(operation.credentials);
        return reconnect ? failure(outcome.error.code, `${outcome.error.message} ${reconnect}`) : outcome;
      }
      case 'result': {
        const result = validateValue(action.output_schema, outcome.result, 'result');
        if (!result.ok) return failure('invalid_result', result.problem);
        try {
          return { ...outcome, files: await this.files.addResults(operation, outcome.files ?? []) };
        } catch (error) {
          if (!(error instanceof Problem)) throw error;
          return failure('limit_reached', error.message);
        }
      }
      case 'plan': {
        const writes = outcome.plan.writes.map((write) => ({
          ...write,
          ...describeWrite(write, this.settings.catalog),
        }));
        return { type: 'plan', plan: { ...outcome.plan, writes } };
      }
      case 'request': {
        const problem = requestProblem(outcome.request, action, release, answersOf(operation).length);
        return problem
          ? failure('protocol_violation', `The Action's request was refused: ${problem}.`)
          : outcome;
      }
      case 'stored_input_rejected': {
        const name = outcome.stored_input;
        const id = new Map(Object.entries(credentialIds(operation, 'stored_input'))).get(name);
        if (id)
          await this.storedInputs.clear({ workspace_id, assistant, name, id }, { rejected_in: operation.id });
        return failure(
          outcome.type,
          `The provider refused the Stored Input ${name}. The next call asks for it again.`,
        );
      }
    }
  }

  async #approvedWording(operation: Operation): Promise<string | undefined> {
    const asked = operation.approvals[0] && requestOf(operation, operation.approvals[0].attempt);
    if (!asked || 'plan' in asked.request) return undefined;
    const rendered = renderRequest(asked.request, await this.assistants.release(operation), 'en');
    return rendered.ok ? `${rendered.value.title} ${rendered.value.description}` : undefined;
  }
}
