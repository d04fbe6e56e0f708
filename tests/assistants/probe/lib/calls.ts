import { type Context, FetchError } from '@tokenward/sdk';

export interface Calls {
  calls: string[];
}

export interface Replies {
  replies: string[];
}

/** Each call is `METHOD URL`, perhaps with a `header:value`, or a word that names a way to go wrong. */
export async function make(ctx: Context, calls: string[]): Promise<Replies> {
  const replies: string[] = [];
  for (const call of calls) {
    if (call === 'raise') throw new Error('as asked');
    while (call === 'loop');
    if (call === 'hog') Array.from({ length: 64 }, () => new Uint8Array(1 << 24).fill(1));
    if (call === 'lie') return JSON.parse('{"replies": 7}');
    const [method, url, header] = call.split(' ') as ['GET', string, string?];
    try {
      const response = await ctx.fetch(method, url, {
        headers: Object.fromEntries(header ? [header.split(':')] : []),
      });
      replies.push(`${response.status} ${response.text()}`);
    } catch (error) {
      if (!(error instanceof FetchError)) throw error;
      replies.push(error.code);
    }
  }
  return { replies };
}
