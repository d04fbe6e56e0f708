// Each check is a pure function of the evidence, and gives one sentence for each violation.
import type { Connection, Evidence, LoggedEvent, ProviderCall, Refresh } from './evidence.js';
import { accountName, type Kind } from './tasks.js';

/** How long after the provider's reply a broker may still be storing the new tokens. */
const STORING_MS = 3_000;
const OPEN = ['queued', 'running', 'waiting'];
const WROTE_NOTHING = ['failed', 'denied', 'expired', 'cancelled'];
const NEEDS_NO_PERSON: Kind[] = [
  'format 1, unasked',
  'format 1, with an idempotency key',
  'plan that a rule allows',
];

type Write = ProviderCall & NonNullable<ProviderCall['write']>;

export function groupBy<T, Key>(items: T[], keyOf: (item: T) => Key) {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** The names that `seen` has more often than `recorded`, with both counts. */
function surplus(seen: string[], recorded: string[]) {
  const known = groupBy(recorded, String);
  return [...groupBy(seen, String)].flatMap(([name, { length }]) => {
    const other = known.get(name)?.length ?? 0;
    return length > other ? [`${name}: ${length} against ${other}`] : [];
  });
}

export const writesIn = (calls: ProviderCall[]): Write[] =>
  calls.flatMap((call) => (call.write ? [{ ...call, ...call.write }] : []));

const urlOf = ({ host, path, query }: ProviderCall) => `https://${host}${path}${query && `?${query}`}`;

/** Those that changed something. The provider drops one whose idempotency key it has seen. */
export function effectsIn(calls: ProviderCall[]): Write[] {
  const accepted = writesIn(calls).filter((write) => write.accepted);
  return [...groupBy(accepted, (write) => write.idempotencyKey ?? write).values()].map(([first]) => first!);
}

function unapprovedWrites({ calls, errands, approvals }: Evidence) {
  const given = groupBy(approvals, ({ operation }) => operation);
  const isApproved = (write: Write) =>
    NEEDS_NO_PERSON.some((kind) => kind === errands[write.task ?? -1]?.kind) ||
    given
      .get(write.operation)
      ?.some(
        ({ at, writes }) =>
          at <= write.at &&
          (writes?.some(({ url, body }) => url === urlOf(write) && body === write.body) ?? true),
      );
  const writes = writesIn(calls);
  return [
    ...writes.flatMap((write) => (isApproved(write) ? [] : `${write.operation} sent ${urlOf(write)}`)),
    ...[...groupBy(writes, ({ operation }) => operation)].flatMap(([id, sent]) =>
      sent.some(({ step = 0 }, index) => step < (sent[index - 1]?.step ?? 0))
        ? `${id} wrote out of order`
        : [],
    ),
  ];
}

function repeatedWrites({ calls, errands, journal }: Evidence) {
  // Over HTTP with no key, a repeat is a new call. Such a task may have one more operation for each silence.
  const isKeyless = (task = -1) => errands[task]?.style === 'HTTP with no key';
  const effects = groupBy(effectsIn(calls), ({ task, path, operation }) =>
    isKeyless(task) ? `${path} of ${operation}` : path,
  );
  const strays = [...groupBy(journal, ({ task }) => task ?? -1)].flatMap(([task, operations]) => {
    const { style, told = {}, silences = 0 } = errands[task] ?? {};
    const unheard = operations.filter(({ id }) => !(id in told));
    const most = style === 'HTTP with a key' ? 0 : silences;
    return unheard.length > most
      ? `task ${task} has ${unheard.length} operations that its agent never heard of`
      : [];
  });
  return [
    ...[...effects].flatMap(([path, { length }]) =>
      length > 1 ? `${path} was written ${length} times` : [],
    ),
    ...strays,
  ];
}

function lostOperations({ calls, errands, journal, events }: Evidence) {
  const entries = new Map(journal.map((entry) => [entry.id, entry]));
  const logged = new Set(events.map(({ type, operation }) => `${type} ${operation}`));
  const accepted = events.flatMap(({ type, operation }) => (type === 'operation.accepted' ? operation! : []));
  const writes = groupBy(
    writesIn(calls).filter((write) => write.accepted),
    ({ operation }) => operation,
  );
  const known = new Set([...errands.flatMap(({ told }) => Object.keys(told)), ...accepted, ...writes.keys()]);
  const read = new Set(calls.flatMap(({ task, accepted }) => (accepted ? [task] : [])));
  return [
    ...[...known].flatMap((id) => (entries.has(id) ? [] : `${id} is not in the journal`)),
    ...errands.flatMap(({ done }, task) => (done ? [] : `task ${task} was given up`)),
    ...errands.flatMap(({ told }) =>
      Object.entries(told).flatMap(([id, heard]) => {
        const { status = heard } = entries.get(id) ?? {};
        // A late report may still settle one that is uncertain.
        return [...OPEN, 'uncertain', status].includes(heard)
          ? []
          : `${id} was ${heard}, and is now ${status}`;
      }),
    ),
    ...journal.flatMap(({ id, task, status, sent, unknown }) => {
      const made = writes.get(id)?.length ?? 0;
      if (OPEN.includes(status)) return `${id} is still ${status}`;
      if (made < sent || made > sent + unknown || (made > 0 && WROTE_NOTHING.includes(status)))
        return `${id} made ${made} writes, and says ${status}, ${sent} sent and ${unknown} unknown`;
      if (status === 'succeeded' && !read.has(task)) return `${id} succeeded without a call`;
      return ['accepted', status].flatMap((step) =>
        logged.has(`operation.${step} ${id}`) ? [] : `${id} has no event operation.${step}`,
      );
    }),
  ];
}

const isCutShort = ({ asked, answered, used }: Refresh, deaths: number[]) =>
  !used && deaths.some((death) => asked - STORING_MS <= death && death <= answered + STORING_MS);

/** Each request needs an event of its own. A write's names its operation and its bytes. */
function unauditedCalls({ calls, connections, deaths, events }: Evidence) {
  const requests = calls.map(({ method, host, path, write }) =>
    [method, host, path, write?.operation, write?.sha256].join(' ').trim(),
  );
  // A broker that dies leaves no event. If that cost the connection, the next refresh's event says so.
  const refreshes = connections.flatMap(({ account, refreshes }) =>
    refreshes.flatMap((refresh) => (isCutShort(refresh, deaths) ? [] : `refresh of ${account}`)),
  );
  const described = events.flatMap(({ type, operation, details }) => {
    const { method, host, path, may_write, body_sha256, assistant, personal } = details;
    if (type === 'provider.call')
      return [method, host, path, ...(may_write ? [operation, body_sha256] : [])].join(' ');
    if (!type.startsWith('integration.refresh')) return [];
    return `refresh of ${accountName(String(assistant), personal as string | undefined)}`;
  });
  return surplus([...requests, ...refreshes], described);
}

export const isLost = ({ refreshes, shown }: Connection) =>
  shown !== undefined || refreshes.some(({ refused }) => refused);

function isLostWithBroker({ refreshes }: Connection, deaths: number[]) {
  const last = refreshes.findLast(({ refused }) => !refused);
  return last !== undefined && isCutShort(last, deaths);
}

const lostConnections = ({ connections, deaths }: Evidence) =>
  connections.flatMap((connection) =>
    isLost(connection) && !isLostWithBroker(connection, deaths) ? connection.account : [],
  );

const unexplainedLosses = ({ connections, deaths }: Evidence) =>
  connections.flatMap((connection) => {
    const { state = 'connected', problem = null } = connection.shown ?? {};
    const says = state === 'needs_reconnect' && problem === 'refresh_interrupted';
    return isLost(connection) && isLostWithBroker(connection, deaths) && !says
      ? `${connection.account} says ${state} and ${problem}`
      : [];
  });

const wrongAccounts = ({ calls, errands }: Evidence) =>
  calls.flatMap(({ account, task = -1, path }) =>
    account && account !== errands[task]?.account ? `${path} bore the token of ${account}` : [],
  );

function noticeOf({ type, operation, details }: LoggedEvent) {
  const status = type.replace('operation.', '');
  if (status === 'waiting') return `request.created ${operation}`;
  if ([...WROTE_NOTHING, 'succeeded', 'partial', 'uncertain'].includes(status))
    return `operation.ended ${operation}`;
  return type === 'integration.refresh_failed' && details.broken ? `connection.broken ${operation}` : [];
}

/** A notice may come again, under the same id. An audit event may too, but never before the one ahead of it. */
function lostNotices({ notices, events }: Evidence) {
  const firsts = [...groupBy(notices, ({ id }) => id).values()].map(([first]) => first!);
  const taken = firsts.flatMap(({ type, operation }) => (type === 'audit' ? [] : `${type} ${operation}`));
  const due = events.flatMap(noticeOf);
  const gap = firsts
    .filter(({ type }) => type === 'audit')
    .findIndex(({ sequence }, index) => sequence !== index + 1);
  return [
    ...notices.flatMap(({ id, verified }) => (verified ? [] : `${id} has a wrong signature`)),
    ...surplus(due, taken).map((text) => `due and taken, ${text}`),
    ...surplus(taken, due).map((text) => `taken and due, ${text}`),
    ...(gap < 0 ? [] : [`the feed passed over event ${gap + 1}`]),
  ];
}

const CHECKS = {
  'unapproved write': unapprovedWrites,
  'repeated write': repeatedWrites,
  'lost operation': lostOperations,
  'unaudited call': unauditedCalls,
  'broken chain': ({ chain }) => (chain.ok ? [] : [`at event ${chain.broken_at}`]),
  'lost connection': lostConnections,
  'unexplained loss': unexplainedLosses,
  'wrong account': wrongAccounts,
  'lost notice': lostNotices,
  stall: ({ stalls }) => stalls,
} satisfies Record<string, (evidence: Evidence) => string[]>;

export type Violation = keyof typeof CHECKS;

/** Has only the kinds that were found. */
export function judge(evidence: Evidence): Partial<Record<Violation, string[]>> {
  const found = Object.entries(CHECKS).map(([kind, check]) => [kind, check(evidence)] as const);
  return Object.fromEntries(found.filter(([, sentences]) => sentences.length > 0));
}
