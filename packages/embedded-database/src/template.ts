import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';

/** An empty cluster. It is kept as one file because npm leaves empty folders out of a package. */
const TEMPLATE = new URL('../dist/empty-cluster.json.gz', import.meta.url);

/** A folder has no content, and comes before what it holds. */
type Entry = [path: string, base64?: string];

export function packTemplate(cluster: string): void {
  const paths = readdirSync(cluster, { recursive: true, encoding: 'utf8' }).sort();
  const entries = paths.map((path): Entry => {
    const source = join(cluster, path);
    return statSync(source).isDirectory() ? [path] : [path, readFileSync(source, 'base64')];
  });
  writeFileSync(TEMPLATE, gzipSync(JSON.stringify(entries)));
}

export function unpackTemplate(cluster: string): void {
  const entries: Entry[] = JSON.parse(gunzipSync(readFileSync(TEMPLATE)).toString());
  mkdirSync(cluster, { mode: 0o700 });
  for (const [path, base64] of entries) {
    if (base64 === undefined) mkdirSync(join(cluster, path));
    else writeFileSync(join(cluster, path), base64, 'base64');
  }
}
