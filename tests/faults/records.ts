// Reads the product's side of the evidence.
import type { Client } from '../support/client.js';
import type { World } from '../support/installation.js';
import type { Evidence, JournalEntry } from './evidence.js';
import { placeIn } from './tasks.js';

export async function readRecords(world: World): Promise<Pick<Evidence, 'journal' | 'events' | 'chain'>> {
  // First, as it also appends the events that wait.
  const chain = await world.owner.ok('POST', 'W/audit/verify');
  const events = await world.sql(
    `SELECT type, operation_id AS operation, details::json FROM audit_events
     WHERE workspace_id = $1 AND type NOT IN ('provider.reply', 'attempt.started') ORDER BY sequence`,
    [world.owner.workspace],
  );
  // No list has the inputs.
  const inputs = await world.sql('SELECT id, input FROM operations');
  const tasks = new Map(inputs.map(({ id, input }) => [id, placeIn(input)?.task]));
  const journal: JournalEntry[] = [];
  for await (const { id, status, write_counts } of operationsOf(world.owner))
    journal.push({ id, task: tasks.get(id), status, sent: write_counts.sent, unknown: write_counts.unknown });
  return { journal, events, chain };
}

async function* operationsOf(reader: Client) {
  for (let after = ''; ;) {
    const { items, next_cursor } = await reader.ok('GET', `W/operations?limit=1000${after}`);
    yield* items;
    if (!next_cursor) return;
    after = `&cursor=${next_cursor}`;
  }
}
