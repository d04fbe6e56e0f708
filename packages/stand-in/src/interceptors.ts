import type { Handler, StandInReply, StandInRequest } from './exchange.js';

export interface Match {
  host?: string;
  method?: string;
  /** A string must equal the whole path. */
  path?: string | RegExp;
}

/** `next()` performs the request and gives its reply without sending it. 'drop' cuts the connection. */
export type Interceptor = (
  request: StandInRequest,
  next: () => Promise<StandInReply>,
) => StandInReply | 'drop' | Promise<StandInReply | 'drop'>;

export class Dropped extends Error {}

function matches({ host, method, path }: Match, request: StandInRequest): boolean {
  if (host !== undefined && host !== request.host) return false;
  if (method !== undefined && method !== request.method) return false;
  if (path === undefined) return true;
  return typeof path === 'string' ? path === request.path : request.path.search(path) >= 0;
}

/** The newest matching interceptor runs first; its `next` leads through the older ones to the normal handler. */
export function createInterceptors() {
  const entries = new Set<{ match: Match; interceptor: Interceptor }>();

  return {
    add(match: Match, interceptor: Interceptor): () => void {
      const entry = { match, interceptor };
      entries.add(entry);
      return () => void entries.delete(entry);
    },
    run(request: StandInRequest, handler: Handler): Promise<StandInReply> {
      let next = async () => handler(request);
      for (const { match, interceptor } of entries) {
        if (!matches(match, request)) continue;
        const inner = next;
        next = async () => {
          const reply = await interceptor(request, inner);
          if (reply === 'drop') throw new Dropped();
          return reply;
        };
      }
      return next();
    },
  };
}
