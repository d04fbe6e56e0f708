import type { Context } from '@tokenward/sdk';

export const ZONES = 'https://api.cloudflare.com/client/v4/zones';
export const NOTES = 'https://api.example.com/notes';

export interface Words {
  words: string;
}

export async function requireKey(ctx: Context): Promise<void> {
  await ctx.requestInput({
    kind: 'password',
    storedInput: 'key',
    title: 'Connect your notes',
    description: 'Paste the key.',
    label: 'API key',
  });
}

export async function post(url: string, body: object): Promise<void> {
  await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
}
