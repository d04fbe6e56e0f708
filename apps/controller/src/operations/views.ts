import type { HumanRequest, Wording } from '@tokenward/contracts';
import { type Language, renderRequest } from '@tokenward/schemas';
import type { Release } from '../assistants/release.js';
import { storedInputView } from '../assistants/views.js';
import { PAGES } from '../platform/links.js';
import {
  type Call,
  countsOf,
  type Operation,
  type PlanRequest,
  requestOf,
  type Summary,
} from './operation.js';
import type * as api from './operations.schema.js';

/** What a list needs of an operation's writes. One entry may stand for `count` of them. */
interface Written {
  writes: { state: Call['state']; title: string | null; count?: number }[];
  approvals: Operation['approvals'];
}

export function summaryView(row: Summary, { writes, approvals }: Written): api.OperationSummary {
  const first =
    writes.find(({ state }) => state === 'sent') ?? writes.find(({ state }) => state !== 'replaced');
  const people = new Set(approvals.flatMap(({ person_name }) => person_name ?? []));
  const rules = new Set(approvals.flatMap(({ rule_ids }) => rule_ids));
  return {
    id: row.id,
    assistant: row.assistant,
    action: row.action,
    status: row.status,
    caller: { kind: row.caller_kind, id: row.caller_id, name: row.caller_name },
    personal: row.personal,
    ...(row.error_code !== null && { error: { code: row.error_code, message: row.error_message ?? '' } }),
    write_counts: countsOf(writes),
    first_write: first?.title ?? undefined,
    approved_by: [...[...people].map((person) => ({ person })), ...[...rules].map((rule) => ({ rule }))],
    attempts: row.attempt,
    created_at: row.created_at.toISOString(),
    updated_at: row.updated_at.toISOString(),
  };
}

/** What an owner sees of an operation on another person's own account. It names its members, so no new one slips in. */
export function withheldView(summary: api.OperationSummary): api.OperationSummary {
  const { id, assistant, action, status, caller, error, write_counts, approved_by, attempts } = summary;
  return {
    ...{ id, assistant, action, status, caller, write_counts, approved_by, attempts },
    ...{ personal: true, withheld: true, created_at: summary.created_at, updated_at: summary.updated_at },
    error: error && { code: error.code, message: '' },
  };
}

export function operationView(
  operation: Operation,
  writes: api.Write[],
  request: api.Request | undefined,
): api.Operation {
  const filesOf = (wanted: boolean) =>
    operation.files.flatMap(({ id, name, media_type, size, sha256, in_result }) =>
      in_result === wanted ? { id, name, media_type, size, sha256 } : [],
    );
  const [[file], made] = [filesOf(false), filesOf(true)];
  const result = operation.result === null ? undefined : JSON.parse(operation.result);
  // One that had no plan has no title, and goes by its target, as in a list.
  const titled = operation.calls.map(({ state, title, method, host, path }) => ({
    state,
    title: title ?? `${method} ${host}${path}`,
  }));
  return Object.assign(summaryView(operation, { writes: titled, approvals: operation.approvals }), {
    input: JSON.parse(operation.input),
    file,
    request,
    stop_requested: operation.cancel_requested || undefined,
    writes,
    result,
    result_files: made.length > 0 ? made : undefined,
  });
}

/** The plan or the creator's wording, and beside it the facts that the creator cannot word. */
export function requestView(
  operation: Operation,
  release: Release,
  { writes, accounts }: Pick<api.Operation, 'writes'> & Pick<api.Request, 'accounts'>,
  language: Language,
  publicUrl: string,
): api.Request | undefined {
  const { request, expires_at } = requestOf(operation) ?? {};
  if (!request || !expires_at) return undefined;
  const facts = {
    expires_at: expires_at.toISOString(),
    url: publicUrl + PAGES.operation(operation.workspace_id, operation.id),
    input: JSON.parse(operation.input),
    done_before_at: operation.done_before_at?.toISOString(),
    hosts: release.manifest.network.allowed_hosts,
    accounts,
  };
  if ('plan' in request)
    return {
      ...planView(
        request,
        writes.filter(({ state }) => state === 'held'),
      ),
      ...facts,
    };

  const stored = 'stored_input' in request && request.stored_input;
  return {
    ...{ ...questionView(request, release, language), ...facts },
    destination: stored ? storedInputView(release, stored, language) : undefined,
  };
}

/** The questions that were answered with something other than an approval or a secret. */
export function answered(operation: Operation) {
  return operation.requests.flatMap(({ attempt, kind, answer }) => {
    if (answer === null || !kind.startsWith('input:') || kind === 'input:password') return [];
    const request = requestOf(operation, attempt)?.request as HumanRequest | undefined;
    return request ? [{ request, value: JSON.parse(answer) as api.GivenAnswer['value'] }] : [];
  });
}

export function answerView(
  { request, value }: ReturnType<typeof answered>[number],
  release: Release,
  language: Language,
): api.GivenAnswer {
  const question: Omit<api.GivenAnswer, 'value'> = questionView(request, release, language);
  const { title, label, untranslated, options } = question;
  return {
    title,
    label,
    untranslated,
    value,
    options: options?.filter((option) => [value].flat().includes(option.value)),
  };
}

function questionView(request: HumanRequest, release: Release, language: Language) {
  const rendered = renderRequest(request, release, language);
  if (!rendered.ok) throw new Error(`A saved request does not render: ${rendered.problem}`);
  const wordings: (Wording | null)[] = [
    ...[request.title, request.description, 'label' in request ? request.label : null],
    ...('options' in request
      ? request.options.flatMap(({ label, description }) => [label, description])
      : []),
  ];
  return {
    ...rendered.value,
    untranslated: wordings.some((wording) => typeof wording === 'string') || undefined,
  };
}

function planView({ plan: { complete, note, again }, ...asked }: PlanRequest, writes: api.Write[]) {
  const others = writes.length > 1 ? `, and ${writes.length - 1} more` : '';
  return {
    ...asked,
    title: writes.length === 1 ? 'Approve this write?' : `Approve these ${writes.length} writes?`,
    description: `${writes[0]?.title}${others}.${complete ? '' : ' More may follow.'}`,
    ...{ writes, more_may_follow: !complete, note, again },
  };
}
