import { Injectable } from '@nestjs/common';
import { Database, type Delivery } from '@tokenward/database';
import type { Health } from './notices.schema.js';

/** The notices that have yet to arrive, and how each channel last fared. */
@Injectable()
export class DeliveriesRepository {
  constructor(private readonly db: Database) {}

  async dueTargets(): Promise<string[]> {
    const rows = await this.db.prepared<{
      target: string;
    }>`SELECT DISTINCT target FROM deliveries WHERE due_at <= ${new Date()}`;
    return rows.map(({ target }) => target);
  }

  /** The target's oldest that is due. If this Controller dies with it in hand, it is due again at `until`. */
  async take(target: string, until: Date): Promise<Delivery | undefined> {
    const [taken] = await this.db.$queryRaw<Delivery[]>`
      UPDATE deliveries SET due_at = ${until}, tries = tries + 1
      WHERE id = (SELECT id FROM deliveries WHERE target = ${target} AND due_at <= ${new Date()}
                  ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
      RETURNING *`;
    return taken;
  }

  /** Notes how it went, and deletes the delivery unless `again` gives the time of another try. */
  async finish(
    { id, workspace_id }: Delivery,
    channel: string,
    failure?: string,
    again?: Date,
  ): Promise<void> {
    await this.note(workspace_id, channel, failure);
    if (again) await this.db.delivery.updateMany({ where: { id }, data: { due_at: again } });
    else await this.drop({ id });
  }

  /** How a channel has just fared. */
  async note(workspace_id: string, channel: string, failure?: string): Promise<void> {
    const status = failure ? { failure, failed_at: new Date() } : { delivered_at: new Date() };
    const key = { workspace_id, channel };
    await this.db.deliveryStatus.upsert({
      where: { workspace_id_channel: key },
      create: { ...key, ...status },
      update: status,
    });
  }

  async drop(where: { id: bigint } | { created_at: { lt: Date } }): Promise<void> {
    await this.db.delivery.deleteMany({ where });
  }

  async healthIn(workspace_id: string): Promise<(channel: string) => Health> {
    const rows = await this.db.deliveryStatus.findMany({ where: { workspace_id } });
    return (channel) => {
      const { delivered_at, failed_at, failure } = rows.find((row) => row.channel === channel) ?? {};
      return {
        delivered_at: delivered_at?.toISOString() ?? null,
        last_failure: failed_at && failure ? { at: failed_at.toISOString(), message: failure } : null,
      };
    };
  }
}
