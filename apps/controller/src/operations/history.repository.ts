import { Injectable } from '@nestjs/common';
import { ENDED_STATUSES, type OperationStatus } from '@tokenward/contracts';
import { Database, type Prisma } from '@tokenward/database';
import { byTime } from '../platform/by-time.js';
import type { Call, Summary } from './operation.js';
import { UNFINISHED } from './operations.repository.js';

/** Lists, counts and deletes operations, many at a time. */
@Injectable()
export class HistoryRepository {
  constructor(private readonly db: Database) {}

  /** Those that fit any of `scopes`, from the one after `last`. Each scope is read by itself, in its index's order. */
  async list(
    scopes: Prisma.OperationWhereInput[],
    last: Pick<Summary, 'created_at' | 'id'> | undefined,
    take: number,
    order: 'newest' | 'oldest' = 'newest',
  ): Promise<Summary[]> {
    const { rest, orderBy } = byTime(order === 'newest' ? 'desc' : 'asc', last);
    const sign = order === 'newest' ? -1 : 1;
    const read = (scope: Prisma.OperationWhereInput): Promise<Summary[]> =>
      this.db.operation.findMany({
        omit: { input: true, result: true },
        where: { AND: [scope, rest] },
        orderBy,
        take,
      });
    return (await Promise.all(scopes.map(read)))
      .flat()
      .sort((a, b) => sign * (Number(a.created_at) - Number(b.created_at) || (a.id < b.id ? -1 : 1)))
      .slice(0, take);
  }

  /** For a list: how many writes each has in each state, the first of those, and who approved. */
  async digests(ids: string[]) {
    const writes = await this.db.$queryRaw<
      { operation_id: string; state: Call['state']; count: number; title: string }[]
    >`
      SELECT operation_id, state, count(*)::int,
        (array_agg(coalesce(title, concat(method, ' ', host, path)) ORDER BY attempt, call))[1] AS title
      FROM operation_calls WHERE operation_id = ANY(${ids}::uuid[]) GROUP BY operation_id, state`;
    const approvals = await this.db.operationApproval.findMany({ where: { operation_id: { in: ids } } });
    return (id: string) => ({
      writes: writes.filter(({ operation_id }) => operation_id === id),
      approvals: approvals.filter(({ operation_id }) => operation_id === id),
    });
  }

  /** How many wait for a person or are uncertain, and when the latest of them changed. */
  async needing(scopes: Prisma.OperationWhereInput[]) {
    const groups = await this.db.operation.groupBy({
      by: 'status',
      where: { status: { in: ['waiting', 'uncertain'] }, OR: scopes },
      _count: true,
      _max: { updated_at: true },
    });
    const count = (wanted: OperationStatus): number =>
      groups.find(({ status }) => status === wanted)?._count ?? 0;
    const times = groups.map(({ _max }) => Number(_max.updated_at));
    const changed_at = times.length > 0 ? new Date(Math.max(...times)) : null;
    return { waiting: count('waiting'), uncertain: count('uncertain'), changed_at };
  }

  count(status: OperationStatus): Promise<number> {
    return this.db.operation.count({ where: { status } });
  }

  /** Whether a file is in the input or the result of one of these operations. */
  async hasFile(scopes: Prisma.OperationWhereInput[], id: string): Promise<boolean> {
    return (await this.db.operationFile.count({ where: { id, operation: { OR: scopes } } })) > 0;
  }

  async hasAny(workspace_id: string): Promise<boolean> {
    return (await this.db.operation.count({ where: { workspace_id }, take: 1 })) > 0;
  }

  /** Deletes a batch of those that ended before `cutoff`, from `from` on, and says where the next batch begins. */
  async deleteEnded(workspace: string, personal: boolean, from: Date, cutoff: Date, limit: number) {
    const [deleted] = await this.db.$queryRaw<[{ count: number; last: Date | null }]>`
      WITH gone AS (
        DELETE FROM operations WHERE id = ANY(ARRAY(
          SELECT id FROM operations
          WHERE workspace_id = ${workspace} AND personal = ${personal} AND created_at >= ${from} AND created_at < ${cutoff}
            AND updated_at < ${cutoff} AND status::text = ANY(${ENDED_STATUSES})
          ORDER BY created_at LIMIT ${limit} FOR UPDATE SKIP LOCKED))
        RETURNING created_at)
      SELECT count(*)::int, max(created_at) AS last FROM gone`;
    return deleted;
  }

  /** Deletes a batch of a deleted workspace's, but none that may still be writing. */
  async deleteLeft(workspace: string, limit: number): Promise<{ count: number }> {
    const count = await this.db.$executeRaw`
      DELETE FROM operations WHERE id = ANY(ARRAY(
        SELECT id FROM operations WHERE workspace_id = ${workspace} AND NOT ${UNFINISHED} LIMIT ${limit} FOR UPDATE SKIP LOCKED))`;
    return { count };
  }
}
