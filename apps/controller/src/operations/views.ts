import { type Language, renderRequest } from '@tokenward/schemas';
import type { Release } from '../assistants/release.js';
import { storedInputView } from '../assistants/views.js';
import { PAGES } from '../platform/links.js';
import { type Operation, requestOf, type Summary } from './operation.js';
import type * as api from './operations.schema.js';

export function summaryView(row: Summary): api.OperationSummary {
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

export function operationView(operation: Operation, request: api.Request | undefined): api.Operation {
  const [file] = operation.files.map(({ id, name, media_type, size, sha256 }) => ({
    id,
    name,
    media_type,
    size,
    sha256,
  }));
  const result = operation.result === null ? undefined : JSON.parse(operation.result);
  return { ...summaryView(operation), input: JSON.parse(operation.input), file, request, result };
}

/** The creator's wording, and beside it the facts that the creator cannot word. */
export function requestView(
  operation: Operation,
  release: Release,
  language: Language,
  publicUrl: string,
): api.Request | undefined {
  const { request, expires_at } = requestOf(operation) ?? {};
  if (!request || !expires_at) return undefined;
  const rendered = renderRequest(request, release, language);
  if (!rendered.ok) throw new Error(`A saved request does not render: ${rendered.problem}`);
  const stored = 'stored_input' in request && request.stored_input;
  return {
    ...rendered.value,
    expires_at: expires_at.toISOString(),
    url: publicUrl + PAGES.operation(operation.workspace_id, operation.id),
    input: JSON.parse(operation.input),
    done_before_at: operation.done_before_at?.toISOString(),
    hosts: release.manifest.network.allowed_hosts,
    destination: stored ? storedInputView(release, stored, language) : undefined,
  };
}
