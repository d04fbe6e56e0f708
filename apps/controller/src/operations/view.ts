import type { HumanRequest } from '@tokenward/contracts';
import type { Operation as Row } from '@tokenward/database';
import { type Language, renderRequest } from '@tokenward/schemas';
import type { Release } from '../assistants/assistants.js';
import { storedInputView } from '../assistants/views.js';
import { fileOf, inputOf } from './columns.js';
import type { Operation, OperationSummary, Request } from './operations.api.js';

export function summaryView(row: Omit<Row, 'input' | 'result' | 'answers' | 'request'>): OperationSummary {
  return {
    id: row.id,
    assistant: row.assistant,
    action: row.action,
    status: row.status,
    caller: { kind: row.caller_kind, id: row.caller_id, name: row.caller_name },
    ...(row.error_code !== null && { error: { code: row.error_code, message: row.error_message ?? '' } }),
    attempts: row.attempt,
    created_at: row.created_at.toISOString(),
    updated_at: row.updated_at.toISOString(),
  };
}

export function operationView(row: Row, request: Request | undefined): Operation {
  const result = row.result === null ? undefined : JSON.parse(row.result);
  return { ...summaryView(row), input: inputOf(row), file: fileOf(row) ?? undefined, request, result };
}

/** The creator's wording, and beside it the facts that the creator cannot word. */
export function requestView(
  row: Row,
  request: HumanRequest,
  release: Release,
  language: Language,
  url: string,
): Request {
  const rendered = renderRequest(request, release, language);
  if (!rendered.ok) throw new Error(`A journaled request does not render: ${rendered.problem}`);
  const stored = 'stored_input' in request ? request.stored_input : undefined;
  return {
    ...rendered.value,
    expires_at: (row.due_at ?? row.updated_at).toISOString(),
    url,
    input: inputOf(row),
    hosts: release.manifest.network.allowed_hosts,
    destination: stored === undefined ? undefined : storedInputView(release, stored, language),
  };
}
