import { once } from 'node:events';
import { promisify } from 'node:util';
import { createGunzip, gzip } from 'node:zlib';
import { type Checked, LIMITS, type ProjectFiles } from '@tokenward/contracts';
import { Header, Parser, Pax, type ReadEntry } from 'tar';
import { inPathOrder } from './contents.js';
import { type EntryKind, Intake, mebibytes, refusal, ROOT } from './intake.js';

const BLOCK = 512;
/** Other work gets its turn between two of these. */
const CHUNK_BYTES = 256 * 1024;
const GZIP_FIRST_BYTE = 0x1f;

/** Room for the largest package even when it does not compress. */
export const MAX_ARCHIVE_BYTES = LIMITS.packageBytes + 2 * 2 ** 20;
/** Everything counts against this: headers, padding, ignored entries and whatever follows the last entry. */
const MAX_TAR_BYTES = LIMITS.packageBytes + LIMITS.packageFiles * 4 * BLOCK;

/** Extended headers are parsed line by line, on the event loop. */
const MAX_HEADER_BYTES = LIMITS.packageFiles * BLOCK;

const KINDS: Partial<Record<ReadEntry['type'], EntryKind>> = {
  File: 'file',
  OldFile: 'file',
  Directory: 'folder',
  Link: 'link',
  SymbolicLink: 'link',
};

/** A gzip tar that holds no time, owner or order of its own. */
export function packProject(files: ProjectFiles): Promise<Buffer> {
  const blocks = inPathOrder(files).flatMap(([path, bytes]) => {
    const header = Buffer.alloc(BLOCK);
    const needsPax = new Header({
      path,
      type: 'File',
      mode: 0o644,
      size: bytes.length,
      mtime: new Date(0),
    }).encode(header);
    const padding = Buffer.alloc((BLOCK - (bytes.length % BLOCK)) % BLOCK);
    return [...(needsPax ? [new Pax({ path }).encode()] : []), header, bytes, padding];
  });
  return promisify(gzip)(Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]));
}

/** The files of the project in an untrusted gzip tar. Nothing touches the disk. */
export async function unpackProject(archive: Uint8Array): Promise<Checked<ProjectFiles>> {
  if (archive.length > MAX_ARCHIVE_BYTES) return tooLarge(`is over ${mebibytes(MAX_ARCHIVE_BYTES)}`);
  const intake = new Intake();
  const parser = tarParser(intake);
  const ended = once(parser, 'end');
  let failure: Error | undefined;
  ended.catch((error: Error) => (failure = error));
  // What follows the last entry would pile up in the parser.
  let isAtEnd = false;
  parser.once('eof', () => (isAtEnd = true));
  let bytes = 0;
  try {
    for await (const chunk of createGunzip({ chunkSize: CHUNK_BYTES }).end(
      archive,
    ) as AsyncIterable<Buffer>) {
      // The tar parser would inflate a second layer itself, outside our cap.
      if (bytes === 0 && chunk[0] === GZIP_FIRST_BYTE) return invalid('it is compressed twice');
      if ((bytes += chunk.length) > MAX_TAR_BYTES)
        return tooLarge(`unpacks to over ${mebibytes(LIMITS.packageBytes)}`);
      if (failure) throw failure;
      if (!isAtEnd) parser.write(chunk);
      if (intake.stopped) return intake.finish();
    }
    parser.end();
    await ended;
    return intake.finish();
  } catch (error) {
    return invalid((error as Error).message);
  }
}

function tarParser(intake: Intake): Parser {
  const take = (entry: ReadEntry): void => {
    const kind = KINDS[entry.type] ?? 'special';
    // The parser reads `header.size` bytes. A global header can make `entry.size` say otherwise.
    const path = intake.accept(entry.path, kind, entry.header.size ?? 0);
    if (path !== undefined && kind === 'file') {
      const chunks: Buffer[] = [];
      entry.on('end', () => intake.files.set(path, Buffer.concat(chunks)));
      entry.on('data', (chunk) => chunks.push(chunk));
    }
    entry.resume();
  };
  const parser = new Parser({ strict: true, brotli: false, zstd: false, onReadEntry: take });
  // Entries of a type that the parser does not know are refused, not skipped.
  parser.on('ignoredEntry', take);
  // `once` hears the first fault. Any later one must not go unhandled.
  parser.on('error', () => undefined);
  let headerBytes = 0;
  return parser.on('meta', ({ length }: string) => {
    if ((headerBytes += length) > MAX_HEADER_BYTES) throw new Error('its headers are too long');
  });
}

function tooLarge(excess: string): Checked<never> {
  return refusal(
    ROOT,
    'package_too_large',
    `the archive ${excess}; make it with \`tokenward pack\`, which leaves out node_modules and .git`,
  );
}

function invalid(reason: string): Checked<never> {
  return refusal(
    ROOT,
    'archive_invalid',
    `this is not a whole gzip tar (${reason}); make one with: tar czf assistant.tgz -C FOLDER .`,
  );
}
