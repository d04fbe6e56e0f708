import { action } from '@tokenward/sdk';

export const run = action({ effect: 'read_only', description: 'Read sixteen pages at once.' }, async () => {
  const read = (_: unknown, page: number) => fetch(`https://api.example.com/slow?page=${page}`);
  const replies = await Promise.all(Array.from({ length: 16 }, read));
  return { read: replies.filter(({ ok }) => ok).length };
});
