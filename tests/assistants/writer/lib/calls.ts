import { type Context, FetchError, text } from '@tokenward/sdk';

export interface Calls {
  calls: string[];
}

export interface Replies {
  replies: string[];
}

export const WORDING = {
  title: text('Go ahead?', {}, { maxLength: 80 }),
  description: text('It makes the calls in its input.', {}, { maxLength: 500 }),
};

/** Each call is `METHOD URL`, with `keyed` after it to send the operation's id. A 5xx or a lost reply throws, unless the call begins with `try`. */
export async function make(ctx: Context, calls: string[]): Promise<Replies> {
  const replies: string[] = [];
  for (const call of calls) {
    if (call === 'raise') throw new Error('as asked');
    const [method, url, keyed] = call.replace(/^try /, '').split(' ') as ['GET', string, string?];
    const headers: Record<string, string> = keyed ? { 'Idempotency-Key': ctx.operationId } : {};
    const body =
      method === 'GET'
        ? undefined
        : JSON.stringify({ type: 'TXT', name: 'example.com', content: ctx.operationId });
    try {
      const response = await ctx.fetch(method, url, {
        headers: { ...headers, 'Content-Type': 'application/json' },
        body,
      });
      if (response.status >= 500) throw new Error(`HTTP ${response.status}`);
      replies.push(String(response.status));
    } catch (error) {
      if (error instanceof FetchError && error.code === 'refused') replies.push(error.code);
      else if (call.startsWith('try ')) replies.push('caught');
      else throw error;
    }
  }
  return { replies };
}
