import type { Context, Method } from '@tokenward/sdk';

export interface Calls {
  /** Each is `METHOD URL`. */
  calls: string[];
}

export interface Replies {
  replies: string[];
}

/** A write has the time and a random number in it, so only a true replay makes the same bytes again. */
export async function make(ctx: Context, calls: string[]): Promise<Replies> {
  const replies: string[] = [];
  for (const call of calls) {
    const [method, url] = call.split(' ') as [Method, string];
    const tags = [ctx.operationId, String(Date.now()), String(Math.random())];
    const { status } = await ctx.fetch(method, url, {
      headers: { 'Content-Type': 'application/json' },
      body: method === 'GET' ? undefined : JSON.stringify({ tags }),
    });
    if (method === 'GET' && status !== 200) throw new Error(`HTTP ${status}`);
    replies.push(String(status));
  }
  return { replies };
}
