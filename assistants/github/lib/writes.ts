import { Refusal } from './api.js';

export interface Written {
  /** After `refused`, nothing has changed. */
  outcome: 'done' | 'refused';
  /** The page on GitHub that shows what was written. */
  url?: string;
  /** Why it was refused. */
  reason?: string;
}

/** A definite no is a result, so that the agent can tell it from a fault. */
export async function written<Made extends { url: string }>(write: () => Promise<Made>): Promise<Written> {
  try {
    const made = await write();
    if (!made.url) throw new Error("GitHub's reply does not show what was written.");
    return { outcome: 'done', ...made };
  } catch (error) {
    if (error instanceof Refusal) return { outcome: 'refused', reason: error.message };
    throw error;
  }
}
