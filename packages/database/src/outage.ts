export const OUTAGES = {
  down: 'The database does not answer.',
  full: "The database's disk is full, or it is read-only.",
} as const;
export type Outage = keyof typeof OUTAGES;

/** PostgreSQL's `disk_full` and `read_only_sql_transaction`. */
const FULL = /^(53100|25006)$/;
/** The socket's codes, PostgreSQL's for a lost or ended connection or a shutdown, and Prisma's for the same. */
const DOWN =
  /^(ECONN\w+|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENOTFOUND|EAI_AGAIN|08...|25P03|53300|57P0.|P10(01|02|08|17)|P20(24|28|37))$/;
/** How Prisma's adapter names the socket's errors. A raw query's failure has no other sign of them. */
const DOWN_KINDS = /^(DatabaseNotReachable|ConnectionClosed|SocketTimeout)$/;
/** `pg` gives these no code. */
const DISCONNECTED =
  /^(Connection terminated|timeout exceeded when trying to connect|Client has encountered a connection error)/;

interface Failure {
  code?: string;
  message?: string;
  cause?: { originalCode?: string; kind?: string };
  meta?: { driverAdapterError?: Failure };
}

/** Whether an error of `pg` or Prisma means that the database is out of service, and not that a query is wrong. */
export function outageOf(error: unknown): Outage | undefined {
  const { code, message = '', cause, meta }: Failure = Object(error);
  const codes = [code, cause?.originalCode, meta?.driverAdapterError?.cause?.originalCode].map(String);
  if (codes.some((one) => FULL.test(one))) return 'full';
  if (DOWN_KINDS.test(meta?.driverAdapterError?.cause?.kind ?? '')) return 'down';
  return codes.some((one) => DOWN.test(one)) || DISCONNECTED.test(message) ? 'down' : undefined;
}
