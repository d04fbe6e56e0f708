import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { type Checked, LIMITS, type ProjectFiles } from '@tokenward/contracts';
import { Header, Parser, Pax, type ReadEntry } from 'tar';
import { inPathOrder } from './contents.js';
import { type EntryKind, Intake, mebibytes, refusal, ROOT } from './intake.js';

const BLOCK = 512;
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);

/** Room for the largest package even when it does not compress. */
export const MAX_ARCHIVE_BYTES = LIMITS.packageBytes + 2 ** 20;
/** Everything counts against this: headers, padding, ignored entries and whatever follows the last entry. */
const MAX_TAR_BYTES = LIMITS.packageBytes + LIMITS.packageFiles * 16 * BLOCK;

/** Extended headers are parsed line by line, on the event loop. */
const MAX_HEADER_BYTES = 2 * 2 ** 20;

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
  try {
    const tar = await promisify(gunzip)(archive, { maxOutputLength: MAX_TAR_BYTES });
    // The tar parser would inflate a second layer itself, outside our cap.
    if (tar.subarray(0, GZIP_MAGIC.length).equals(GZIP_MAGIC)) return invalid('it is compressed twice');
    return await readTar(tar);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    return code === 'ERR_BUFFER_TOO_LARGE'
      ? tooLarge(`unpacks to over ${mebibytes(LIMITS.packageBytes)}`)
      : invalid(message);
  }
}

function readTar(tar: Buffer): Promise<Checked<ProjectFiles>> {
  const intake = new Intake();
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
  return new Promise((resolve, reject) => {
    const parser = new Parser({ strict: true, brotli: false, zstd: false, onReadEntry: take });
    // Entries of a type that the parser does not know are refused, not skipped.
    parser.on('ignoredEntry', take);
    let headerBytes = 0;
    parser.on('meta', ({ length }: string) => {
      if ((headerBytes += length) > MAX_HEADER_BYTES) throw new Error('its headers are too long');
    });
    parser.on('error', reject);
    parser.on('end', () => resolve(intake.finish()));
    parser.end(tar);
  });
}

function tooLarge(excess: string): Checked<never> {
  return refusal(
    ROOT,
    'package_too_large',
    `the archive ${excess}; leave out node_modules, .git and other large files`,
  );
}

function invalid(reason: string): Checked<never> {
  return refusal(
    ROOT,
    'archive_invalid',
    `this is not a whole gzip tar (${reason}); make one with: tar czf assistant.tgz -C FOLDER .`,
  );
}
