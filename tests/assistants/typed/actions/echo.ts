import { action } from '@tokenward/sdk';

interface Link {
  name: string;
  next: Link | null;
}

interface Values {
  /** @default 30 */
  days?: number;
  /** @maximum 10 */
  ratio?: number;
  note: string | null;
  level: 1 | 2 | 3;
  shape: { kind: 'dot' } | { kind: 'box'; side: number };
  pair: [string, boolean, ...number[]];
  counts: Record<string, number>;
  anything: unknown;
  chain: Link;
}

export const run = action(
  { description: 'Give the input back.', effect: 'read_only' },
  async (input: Values): Promise<{ got: Values }> => {
    console.log(`<b>${input.chain.name}</b>`);
    if (input.level === 3) throw new Error('too high');
    return { got: input };
  },
);
