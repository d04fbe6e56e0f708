import { destination, levels, type Logger, pino } from 'pino';
import { AboutOperation } from './about-operation.js';
import type { Env } from './env.js';

/** How long a line below a warning may wait to be written. */
const FLUSH_MS = 100;

/** The class stands for the logger in Nest's container. */
export abstract class Log {
  abstract info: Logger['info'];
  abstract warn: Logger['warn'];
  abstract error: Logger['error'];
}

/** JSON lines on stderr. An error is logged without its `cause` and other members, which can hold a credential. */
export function createLog(app: string, env: Env): Log {
  // Each call logs two lines, and a write for each would wake the reader as often.
  const stderr = destination({ fd: 2, sync: true, minLength: 8_192, periodicFlush: FLUSH_MS });
  process.once('exit', () => stderr.flushSync());
  return pino(
    {
      hooks: {
        logMethod(args, write, level) {
          write.apply(this, args);
          if (level > levels.values.info!) stderr.flushSync();
        },
      },
      base: { app },
      level: env.oneOf('TOKENWARD_LOG_LEVEL', ['info', 'warn', 'error', 'silent'], 'info'),
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: {
        level: (level) => ({ level }),
        log: (line) =>
          line.err instanceof AboutOperation
            ? { ...line, operation_id: line.err.operationId, err: line.err.cause }
            : line,
      },
      serializers: {
        err: (error: Error) => ({ type: error.name, message: error.message, stack: error.stack }),
      },
    },
    stderr,
  );
}
