import { action } from '@tokenward/sdk';

export const run = action(
  { description: 'Write records.', limits: { calls: 2000, seconds: 900 } },
  async ({ count }: { count: number }): Promise<{ count: number }> => {
    for (let n = 0; n < count; n++)
      await fetch('https://api.example.com/records', {
        method: 'POST',
        body: JSON.stringify({ name: `n${n}` }),
      });
    return { count };
  },
);
