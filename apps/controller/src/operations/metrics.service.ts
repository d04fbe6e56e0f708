import { Injectable } from '@nestjs/common';
import { isUnfinished } from '@tokenward/contracts';
import { Queues } from '@tokenward/queue';
import { Counter, Gauge, Log } from '@tokenward/service';
import type { Operation } from './operation.js';
import { HistoryRepository } from './history.repository.js';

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

@Injectable()
export class Metrics {
  constructor(
    private readonly log: Log,
    private readonly queues: Queues,
    private readonly history: HistoryRepository,
  ) {}

  /** Logs and counts an operation that has just ended or become uncertain. */
  noteStatus({
    id: operation_id,
    workspace_id,
    assistant,
    action,
    status,
    attempt,
    ...rest
  }: Operation): void {
    if (isUnfinished(status)) return;
    ended.inc({ status });
    const [ms, error] = [Date.now() - Number(rest.created_at), rest.error_code ?? undefined];
    const facts = { operation_id, workspace_id, assistant, action, status, attempt, error, ms };
    if (status === 'uncertain') this.log.warn(facts, 'An operation is uncertain.');
    else this.log.info(facts, 'An operation ended.');
  }

  /** Reads the gauges, at each scrape. One whose server is down is left out, and the others still get through. */
  async measure(): Promise<void> {
    const fill = async <Label extends string>(
      gauge: Gauge,
      labels: Label[],
      count: (label: Label) => Promise<number>,
    ) => {
      gauge.reset();
      for (const label of labels) gauge.labels(label).set(await count(label));
    };
    const readings = [
      fill(open, ['queued', 'running', 'waiting', 'uncertain'], (status) => this.history.count(status)),
      fill(depth, ['invocations', 'results', 'audit'], (queue) => this.queues.depth(queue)),
    ];
    await Promise.all(
      readings.map((reading) =>
        reading.catch((err: Error) => this.log.warn({ err }, 'A gauge could not be read.')),
      ),
    );
  }
}
