import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, it } from '@jest/globals';
import { type Checked, LIMITS, type ProjectFiles } from '@tokenward/contracts';
import fc from 'fast-check';
import { Header, type HeaderData, Pax } from 'tar';
import {
  digestProject,
  MAX_ARCHIVE_BYTES,
  packProject,
  readProject,
  textOf,
  unpackProject,
} from './index.js';

const scratch = mkdtempSync(join(tmpdir(), 'archive-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const SOURCES = { 'shimpz.toml': 'manifest', 'actions/read.py': 'code' };
const filesOf = (texts: Record<string, string>) =>
  new Map(Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)]));
const outcome = (checked: Checked<ProjectFiles>) =>
  checked.ok ? digestProject(checked.value) : checked.diagnostics.map(({ code }) => code).join();
const systemTar = (dir: string, member = '.') => execFileSync('tar', ['czf', '-', '-C', dir, member]);

function folder(texts: Record<string, string>): string {
  const dir = mkdtempSync(join(scratch, 'project-'));
  for (const [path, text] of Object.entries(texts)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  return dir;
}

function tarOf(entries: HeaderData[]): Buffer {
  const blocks = [{ path: 'shimpz.toml' }, ...entries].map((entry: HeaderData) => {
    const block = Buffer.alloc(512 + Math.ceil((entry.size ?? 0) / 512) * 512);
    new Header({ type: 'File', size: 0, ...entry }).encode(block);
    return block;
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

async function bothWays(dir: string): Promise<string[]> {
  return [outcome(await readProject(dir)), outcome(await unpackProject(systemTar(dir)))];
}

describe('a folder and its archive', () => {
  it('give the same files, without litter or the links inside it', async () => {
    const litter = [
      '.env',
      '.git/HEAD',
      'lib/__pycache__/a.pyc',
      'node_modules/a/b.js',
      'actions/read.py~',
      'actions/#read.py#',
      'a.swp',
      'a.bak',
      'a.orig',
      'Thumbs.db',
      '__MACOSX/a',
    ];
    const dir = folder({ ...SOURCES, ...Object.fromEntries(litter.map((path) => [path, 'litter'])) });
    symlinkSync('a', join(dir, 'node_modules/link'));
    symlinkSync('lock', join(dir, 'actions/.#read.py'));
    expect(await bothWays(dir)).toEqual(Array(2).fill(digestProject(filesOf(SOURCES))));
  });

  it('both refuse a link and a pipe', async () => {
    const dir = folder(SOURCES);
    symlinkSync('actions', join(dir, 'lib'));
    execFileSync('mkfifo', [join(dir, 'pipe')]);
    for (const codes of await bothWays(dir))
      expect(codes.split(',').sort()).toEqual(['link_refused', 'special_file']);
  });

  it('both refuse one byte too many', async () => {
    const dir = folder({ 'shimpz.toml': 'x', big: 'x'.repeat(LIMITS.packageBytes) });
    expect(await bothWays(dir)).toEqual(['package_too_large', 'package_too_large']);
  });

  it('say when the project is not there', async () => {
    const dir = folder(SOURCES);
    expect(outcome(await unpackProject(systemTar(scratch, basename(dir))))).toBe('enclosing_folder');
    expect(outcome(await readProject(scratch))).toBe('manifest_missing');
    expect(outcome(await readProject(join(dir, 'nowhere')))).toBe('unreadable');
  });
});

describe('unpackProject', () => {
  it.each<[string, HeaderData[]]>([
    ['unsafe_path', [{ path: 'lib/../../a' }]],
    ['unsafe_path', [{ path: '.git/../a' }]],
    ['unsafe_path', [{ path: '/a' }]],
    ['unsafe_path', [{ path: 'lib\\a' }]],
    ['link_refused', [{ path: 'a', type: 'Link', linkpath: 'shimpz.toml' }]],
    ['special_file', [{ path: 'a', type: 'CharacterDevice' }]],
    ['special_file', [{ path: 'a', type: 'SparseFile' }]],
    ['duplicate_path', [{ path: 'a' }, { path: './a' }]],
    ['path_conflict', [{ path: 'a/b/c' }, { path: 'a' }]],
    ['too_many_files', Array.from({ length: LIMITS.packageFiles }, (_, index) => ({ path: `f${index}` }))],
    ['package_too_large', [{ path: '.hidden', size: 2 * LIMITS.packageBytes }]],
  ])('refuses with %s (%#)', async (code, entries) => {
    expect(outcome(await unpackProject(gzipSync(tarOf(entries))))).toBe(code);
  });

  it('refuses a bomb after the last entry or inside a second layer', async () => {
    const archive = gzipSync(tarOf([]));
    const zeros = gzipSync(Buffer.alloc(2 * LIMITS.packageBytes));
    expect((await unpackProject(archive)).ok).toBe(true);
    expect(outcome(await unpackProject(Buffer.concat([archive, zeros])))).toBe('package_too_large');
    expect(outcome(await unpackProject(gzipSync(archive)))).toBe('archive_invalid');
    expect(outcome(await unpackProject(Buffer.alloc(MAX_ARCHIVE_BYTES + 1)))).toBe('package_too_large');
  });

  it('counts the bytes that an entry has, whatever a global header says', async () => {
    const size = LIMITS.packageBytes + 1;
    const headers = [new Pax({ size: 1 }, true).encode(), new Pax({ size }).encode()];
    const tar = Buffer.concat([...headers, tarOf([{ path: 'big', size }]).subarray(512)]);
    expect(outcome(await unpackProject(gzipSync(tar)))).toBe('package_too_large');
  });

  it('refuses megabytes of extended headers', async () => {
    const header = new Pax({ comment: 'x'.repeat(800_000) }).encode();
    const withHeaders = (count: number) =>
      unpackProject(gzipSync(Buffer.concat([...Array(count).fill(header), tarOf([])])));
    expect((await withHeaders(1)).ok).toBe(true);
    expect(outcome(await withHeaders(3))).toBe('archive_invalid');
  });

  it('refuses what is cut short or is no gzip tar', async () => {
    const tar = tarOf([{ path: 'a', size: 4096 }]);
    for (const bytes of [
      Buffer.alloc(0),
      tar,
      gzipSync(''),
      gzipSync('text'),
      gzipSync(tar).subarray(0, 40),
      gzipSync(tar.subarray(0, 2048)),
    ]) {
      expect(outcome(await unpackProject(bytes))).toBe('archive_invalid');
    }
  });

  it('answers for any damaged tar', async () => {
    await fc.assert(
      fc.asyncProperty(fc.nat(2047), fc.nat(255), async (at, byte) => {
        const tar = tarOf([{ path: 'a', size: 10 }]).fill(byte, at, at + 1);
        expect(outcome(await unpackProject(gzipSync(tar)))).toMatch(/^([0-9a-f]{64}|archive_invalid)$/);
      }),
      { seed: 1 },
    );
  });
});

describe('packProject', () => {
  it('gives the same bytes in any order, and they unpack to the same files', async () => {
    const path = fc.stringMatching(/^([a-zé]{1,50}\/)?[0-9a-zé]{1,70}\.py$/, { size: 'max' });
    await fc.assert(
      fc.asyncProperty(fc.dictionary(path, fc.string(), { maxKeys: 5 }), async (texts) => {
        const files = filesOf({ ...SOURCES, ...texts });
        const archive = await packProject(files);
        expect(archive.equals(await packProject(new Map([...files].reverse())))).toBe(true);
        expect(outcome(await unpackProject(archive))).toBe(digestProject(files));
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  it('fits the largest package, even one that does not compress', async () => {
    const size = LIMITS.packageBytes / LIMITS.packageFiles;
    const files = new Map(
      Array.from({ length: LIMITS.packageFiles }, (_, index) => [
        index ? `${'é'.repeat(120)}${index}` : 'shimpz.toml',
        randomBytes(size),
      ]),
    );
    expect(outcome(await unpackProject(await packProject(files)))).toBe(digestProject(files));
  });
});

it('gives another digest when bytes move between a path and its contents', () => {
  expect(digestProject(filesOf({ ab: 'c' }))).not.toBe(digestProject(filesOf({ a: 'bc' })));
});

it('reads text without its byte order mark', () => {
  expect(textOf(Buffer.from('\uFEFFé'))).toBe('é');
});
