/** An event's place in an audit log. Its hash is unknown when only a number was given. */
export interface Position {
  sequence: number;
  hash?: string;
}

/** Reads `SEQUENCE` or `SEQUENCE:HASH`. */
export function parsePosition(text: string): Position | undefined {
  const [, sequence, hash] = /^(\d{1,15})(?::([0-9a-f]{64}))?$/.exec(text.trim()) ?? [];
  return sequence ? { sequence: Number(sequence), hash } : undefined;
}
