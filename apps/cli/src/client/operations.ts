import { writeFile } from 'node:fs/promises';
import type { OperationSummary, Settlement } from '@tokenward/api';
import { confirm } from '../ask.js';
import { planLines } from '../plan.js';
import { inert, parseInput, printJson, tell } from '../terminal.js';
import { dataOf, OPERATION, W } from './api.js';
import { conclude, countsOf, follow } from './follow.js';
import { type ClientOptions, signedIn } from './login.js';
import { collect, type Columns, list, type ListOptions, printItems, report, show } from './output.js';
import { asPerson, type ChangeOptions } from './person.js';
import { BARRED, callerOf, questionLines } from './respond.js';

interface Filters {
  status?: OperationSummary['status'];
  assistant?: string;
  action?: string;
  caller?: string;
  since?: string;
  until?: string;
  wrote?: boolean;
  search?: string;
}

const COLUMNS: Columns<OperationSummary> = {
  ID: ({ id }) => id,
  BEGUN: ({ created_at }) => created_at,
  ACTION: ({ assistant, action }) => `${assistant}/${action}`,
  STATUS: ({ status }) => status,
  CALLER: callerOf,
  WRITES: countsOf,
  'FIRST WRITE': ({ withheld, first_write }) => (withheld ? '(personal)' : first_write),
};

export function listOperations(options: ListOptions & Filters): Promise<void> {
  const { api, path } = signedIn(options);
  const { status, assistant, action, caller, since, until, search: q } = options;
  const filters = {
    status,
    assistant,
    action,
    caller,
    since,
    until,
    q,
    wrote: options.wrote ? 'true' : undefined,
  } as const;
  return list(
    options,
    (page) => api.GET(`${W}/operations`, { params: { path, query: { ...filters, ...page } } }),
    COLUMNS,
  );
}

export async function inbox(options: ClientOptions): Promise<void> {
  const { api, path } = signedIn(options);
  const pages = (['waiting', 'uncertain'] as const).map((status) =>
    collect({}, (page) =>
      api.GET(`${W}/operations`, {
        params: { path, query: { ...page, status, order: 'oldest', withheld: 'false' } },
      }),
    ),
  );
  const items = (await Promise.all(pages)).flatMap((page) => page.items);
  if (options.json) printJson({ items, next_cursor: null });
  else if (items.length === 0) tell('Nothing needs a person.');
  else printItems(items, COLUMNS);
}

export async function showOperation(id: string, options: ClientOptions): Promise<void> {
  const { api, path } = signedIn(options);
  const operation = await dataOf(api.GET(OPERATION, { params: { path: { ...path, id } } }));
  const { request, withheld, error, result } = operation;
  show(options, operation, {
    Action: `${operation.assistant}/${operation.action}`,
    Status: operation.status,
    Error: error && `${error.code}: ${error.message}`,
    Caller: callerOf(operation),
    Begun: operation.created_at,
    Changed: operation.updated_at,
    'Approved by': operation.approved_by.map(({ person, rule }) => person ?? `the rule ${rule}`),
    Input: withheld ? 'withheld, as it used a personal account' : JSON.stringify(operation.input),
    Answers: operation.answers?.map(({ title, value }) => `${title}: ${JSON.stringify(value)}`),
    Writes: operation.writes.map(
      ({ state, status, title }) => `${state}${status ? ` (${status})` : ''}: ${title}`,
    ),
    Result: result && JSON.stringify(result),
    Files: [operation.file ?? [], operation.result_files ?? []]
      .flat()
      .map(({ id, name, size }) => `${id} ${name}, ${size} bytes`),
    'Waits for': request && `${request.kind}, until ${request.expires_at}`,
    Approvers: request?.approvers,
    'Not for you': request?.barred && BARRED[request.barred],
    'Answer at': request?.url,
    Fingerprint: request?.fingerprint,
  });
  if (!request || options.json) return;
  const { writes } = request;
  console.log(
    `\n${(writes ? planLines({ ...request, writes }) : questionLines(operation, request)).join('\n')}`,
  );
}

export async function wait(id: string, options: ClientOptions & { timeout?: number }): Promise<void> {
  const { api, path } = signedIn(options);
  conclude(await follow(api, { ...path, id }, { seconds: options.timeout ?? Infinity }), options);
}

export async function logs(id: string, options: ClientOptions): Promise<void> {
  const { api, path } = signedIn(options);
  const read = await dataOf(api.GET(`${OPERATION}/logs`, { params: { path: { ...path, id } } }));
  if (options.json) return printJson(read);
  if (read.items.length === 0) tell('It printed nothing.');
  for (const { attempt, printed, stack, withheld } of read.items) {
    tell(`Attempt ${attempt}${withheld ? ' (withheld)' : ''}:`);
    for (const text of [printed, stack]) if (text) console.log(inert(text.trimEnd()));
  }
}

export async function cancel(id: string, options: ChangeOptions): Promise<void> {
  const { api, path } = signedIn(options);
  await confirm(`Cancel ${id}? Writes that were sent stay.`, options);
  const operation = await dataOf(api.POST(`${OPERATION}/cancel`, { params: { path: { ...path, id } } }));
  report(
    options,
    operation,
    operation.stop_requested ? 'It stops before its next write.' : `Its status is ${operation.status}.`,
  );
}

export async function settle(
  id: string,
  outcome: Settlement['outcome'],
  options: ChangeOptions & { result?: string },
): Promise<void> {
  const result =
    options.result === undefined
      ? undefined
      : (parseInput(options.result, '--result') as Settlement['result']);
  await confirm(
    `Record that the write ${outcome === 'occurred' ? 'happened' : 'did not happen'}? This is final.`,
    options,
  );
  const operation = await asPerson(options, (api, path) =>
    dataOf(
      api.POST(`${OPERATION}/settlement`, { params: { path: { ...path, id } }, body: { outcome, result } }),
    ),
  );
  report(options, operation, `Its status is ${operation.status}.`);
}

export async function download(file: string, options: ClientOptions & { out: string }): Promise<void> {
  const { api, path } = signedIn(options);
  const { response } = await api.GET(`${W}/files/{file}`, {
    params: { path: { ...path, file } },
    parseAs: 'stream',
  });
  const bytes = Buffer.from(await response.arrayBuffer());
  await writeFile(options.out, bytes, { flag: 'wx', mode: 0o600 });
  report(
    options,
    { file: options.out, bytes: bytes.length },
    `Wrote ${bytes.length} bytes to ${options.out}.`,
  );
}
