import {
  type FileFrame,
  fileIdentity,
  type InvocationFile,
  type InvocationFrame,
  LIMITS,
} from './contracts/channel.js';
import { fromBase64, sha256, sha256OfBase64, toBase64, toUtf8 } from './platform.js';

const files = new WeakSet<object>();

/** In a result, a file stands for its id. */
export const isFile = (value: object): value is File => files.has(value);

/** A file was read before a person authorized the Action. */
export class FileContentWithheldError extends Error {
  override name = 'FileContentWithheldError';
}

/** A file in an input or a result. In format 1, its bytes arrive only after the Action's authorization. */
export interface File {
  readonly id: string;
  readonly name: string;
  /** Found from the bytes, not from the name. That of a file which the Action has created is not known yet. */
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

export function newFile(operationId: string, name: string, content: string | Uint8Array) {
  const bytes = typeof content === 'string' ? toUtf8(content) : content;
  if (typeof name !== 'string' || !/^[^\p{C}/\\]{1,255}$/u.test(name))
    throw new RangeError("a file's name must have 1 to 255 visible characters, and no slash");
  if (bytes.length > LIMITS.fileBytes) throw new RangeError(`a file has at most ${LIMITS.fileBytes} bytes`);
  const frame: FileFrame = { type: 'file', name, content: toBase64(bytes) };
  const file = toFile(sha256(fileIdentity(operationId, frame)).slice(0, 32), {
    ...{
      name,
      media_type: 'application/octet-stream',
      size: bytes.length,
      sha256: sha256OfBase64(frame.content),
    },
    content: { type: 'delivered', base64: frame.content },
  });
  return { file, frame };
}

function toFile(id: string, { name, media_type, size, sha256, content }: InvocationFile): File {
  const file: File = {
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
  files.add(file);
  return file;
}
