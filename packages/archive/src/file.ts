import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import type { FileMetadata } from '@tokenward/contracts';

/** What an Action learns of an input file at once. The media type comes from the bytes, never from the name or sender. */
export async function describeFile(name: string, bytes: Uint8Array): Promise<FileMetadata> {
  const { fileTypeFromBuffer } = await import('file-type');
  const binary = await fileTypeFromBuffer(bytes).catch(() => undefined);
  const media_type =
    binary?.mime ?? (isUtf8(bytes) && !bytes.includes(0) ? 'text/plain' : 'application/octet-stream');
  return { name, media_type, size: bytes.length, sha256: createHash('sha256').update(bytes).digest('hex') };
}
