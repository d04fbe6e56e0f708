import { Injectable } from '@nestjs/common';
import type { OperationStatus } from '@tokenward/contracts';
import { Database, type Operation as Row } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { Counter, Gauge, Log } from '@tokenward/service';
import { ENDED, UNFINISHED } from './statuses.js';

const OPEN: OperationStatus[] = [...UNFINISHED, 'uncertain'];
const QUEUES = ['invocations', 'results', 'audit'] as const;

const ended = new Counter({
  name: 'tokenward_operations_total',
  help: 'Operations that this Controller ended or made uncertain.',
  labelNames: ['status'],
});
const open = new Gauge({
  name: 'tokenward_operations_open',
  help: 'Operations that have not ended, in the whole installation.',
  labelNames: ['status'],
});
const depth = new Gauge({
  name: 'tokenward_queue_depth',
  help: 'Jobs waiting or in hand, in the whole installation.',
  labelNames: ['queue'],
});

type Moved = Pick<
  Row,
  'id' | 'workspace_id' | 'assistant' | 'action' | 'status' | 'attempt' | 'error_code' | 'created_at'
>;

/** Logs and counts an operation's end. Only the update that moved the row calls it, so that happens once. */
export function noteMove(log: Log, row: Moved): void {
  const { id: operation_id, workspace_id, assistant, action, status, attempt } = row;
  if (UNFINISHED.includes(status)) return;
  ended.inc({ status });
  const ms = Date.now() - row.created_at.getTime();
  const facts = {
    operation_id,
    workspace_id,
    assistant,
    action,
    status,
    attempt,
    error: row.error_code ?? undefined,
    ms,
  };
  if (ENDED.includes(status)) log.info(facts, 'An operation ended.');
  else log.warn(facts, 'An operation is uncertain.');
}

/** The gauges that are read from the servers, at each scrape and never during a call. */
@Injectable()
export class Gauges {
  constructor(
    private readonly log: Log,
    private readonly db: Database,
    private readonly queues: Queues,
  ) {}

  async measure(): Promise<void> {
    await Promise.all([this.#fill(open, this.#operations()), this.#fill(depth, this.#jobs())]);
  }

  /** A gauge whose server is down is left out, and the other metrics still get through. */
  async #fill(gauge: Gauge, reading: Promise<{ label: string; count: number }[]>): Promise<void> {
    const values = await reading.catch((err: Error) => this.log.warn({ err }, 'A gauge could not be read.'));
    gauge.reset();
    for (const { label, count } of values ?? []) gauge.labels(label).set(count);
  }

  /** Names every workspace, so that the index on (workspace_id, status) skips all that have ended. */
  async #operations(): Promise<{ label: string; count: number }[]> {
    const found = await this.db.$queryRaw<{ status: string; count: number }[]>`
      SELECT status::text, count(*)::int FROM operations
      WHERE workspace_id = ANY(ARRAY(SELECT id FROM workspaces)) AND status = ANY(${OPEN}::"OperationStatus"[])
      GROUP BY status`;
    return OPEN.map((label) => ({ label, count: found.find(({ status }) => status === label)?.count ?? 0 }));
  }

  #jobs(): Promise<{ label: string; count: number }[]> {
    return Promise.all(QUEUES.map(async (label) => ({ label, count: await this.queues.depth(label) })));
  }
}
