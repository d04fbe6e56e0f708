import { destination, type Logger, pino } from 'pino';
import { AboutOperation } from './about-operation.js';
import type { Env } from './env.js';

/** The class stands for the logger in Nest's container. */
export abstract class Log {
  abstract info: Logger['info'];
  abstract warn: Logger['warn'];
  abstract error: Logger['error'];
}

/** JSON lines on stderr. An error is logged without its `cause` and other members, which can hold a credential. */
export function createLog(app: string, env: Env): Log {
  return pino(
    {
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
    destination({ fd: 2, sync: true }),
  );
}
