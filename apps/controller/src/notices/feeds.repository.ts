import { Injectable } from '@nestjs/common';
import { Database, type Webhook } from '@tokenward/database';

export type Feed = Pick<Webhook, 'id' | 'workspace_id' | 'failures'> & { cursor: number; due_at: Date };

const isDue = () => ({ OR: [{ due_at: null }, { due_at: { lte: new Date() } }] });

/** How far each webhook has got in its workspace's chain. `due_at` is both its back-off and a Controller's lease. */
@Injectable()
export class FeedsRepository {
  constructor(private readonly db: Database) {}

  async behind(): Promise<string[]> {
    const rows = await this.db.prepared<{ id: string }>`
      SELECT id FROM webhooks w
      WHERE w.cursor < (SELECT sequence FROM audit_heads WHERE workspace_id = w.workspace_id)
        AND (due_at IS NULL OR due_at <= ${new Date()})`;
    return rows.map(({ id }) => id);
  }

  /** If this Controller dies with it in hand, it is due again at `until`. */
  async take(id: string, until: Date): Promise<Feed | undefined> {
    const [row] = await this.db.webhook.updateManyAndReturn({
      where: { id, ...isDue() },
      data: { due_at: until },
    });
    return row && { ...row, cursor: Number(row.cursor), due_at: until };
  }

  /** False if the webhook is gone, or another Controller has taken it over. */
  async save(
    { id, due_at }: Feed,
    data: Partial<Pick<Feed, 'cursor' | 'failures'>> & Pick<Webhook, 'due_at'>,
  ): Promise<boolean> {
    return (await this.db.webhook.updateMany({ where: { id, due_at }, data })).count > 0;
  }
}
