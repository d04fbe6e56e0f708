import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';

export const COUNTS = { servers: 20_000, embedded: 5_000 };
export type Mode = keyof typeof COUNTS;

export interface Options {
  mode: Mode;
  count: number;
  seed: number;
  /** Only the faults whose names hold one of these. */
  faults?: string[];
  plant?: string;
}

function whole(name: string, text: string | undefined) {
  if (text !== undefined && !/^\d{1,9}$/.test(text)) throw new Error(`--${name} takes a whole number.`);
  return text === undefined ? undefined : Number(text);
}

/** One for each mode that is to run. */
export function readOptions(args: string[]): Options[] {
  const text = { type: 'string' } as const;
  const { values } = parseArgs({
    args,
    options: { mode: text, count: text, seed: text, plant: text, fault: { ...text, multiple: true } },
  });
  const modes = (Object.keys(COUNTS) as Mode[]).filter((mode) => mode === (values.mode ?? mode));
  if (modes.length === 0) throw new Error('--mode takes servers or embedded.');
  const seed = whole('seed', values.seed) ?? randomInt(1e9);
  return modes.map((mode) => ({
    mode,
    count: whole('count', values.count) ?? COUNTS[mode],
    seed,
    faults: values.fault,
    plant: values.plant,
  }));
}
