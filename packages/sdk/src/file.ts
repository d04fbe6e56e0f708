import type { InvocationFile, InvocationFrame } from './contracts/channel.js';
import { fromBase64 } from './platform.js';

/** A file was read before a person authorized the Action. */
export class FileContentWithheldError extends Error {
  override name = 'FileContentWithheldError';
}

/** A file given as input. Its bytes arrive only after the Action's authorization. */
export interface File {
  readonly id: string;
  readonly name: string;
  /** Found from the bytes, not from the name. */
  readonly mediaType: string;
  /** In bytes. */
  readonly size: number;
  /** In hex. */
  readonly sha256: string;
  /** Whether {@link File.read} has bytes to give. */
  readonly delivered: boolean;
  /** @throws {@link FileContentWithheldError} until the person has authorized the Action. */
  read(): Uint8Array;
}

/** The input, with a `File` in place of a file's id. Types are gone at run time, so the id is all there is to go by. */
export function inputWithFiles({ input, files }: InvocationFrame): Record<string, unknown> {
  const given: Record<string, unknown> = { ...input };
  for (const [id, file] of Object.entries(files)) {
    const names = Object.keys(input).filter((name) => input[name] === id);
    if (names.length > 1) throw new TypeError(`only one of ${names.join(' and ')} may be the file's id`);
    for (const name of names) given[name] = toFile(id, file);
  }
  return given;
}

function toFile(id: string, { name, media_type, size, sha256, content }: InvocationFile): File {
  return {
    id,
    name,
    mediaType: media_type,
    size,
    sha256,
    delivered: content.type === 'delivered',
    read() {
      if (content.type === 'delivered') return fromBase64(content.base64);
      throw new FileContentWithheldError("request the Action's authorization before reading the file");
    },
  };
}
