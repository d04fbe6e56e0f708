import type { Operation as Row } from '@tokenward/database';
import type { Operation } from './operations.api.js';

export function operationView(row: Row): Operation {
  return {
    id: row.id,
    assistant: row.assistant,
    action: row.action,
    status: row.status,
    input: JSON.parse(row.input),
    ...(row.result !== null && { result: JSON.parse(row.result) }),
    ...(row.error_code !== null && { error: { code: row.error_code, message: row.error_message ?? '' } }),
    attempts: row.attempt,
    created_at: row.created_at.toISOString(),
    updated_at: row.updated_at.toISOString(),
  };
}
