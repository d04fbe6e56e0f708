/**
 * A folder's id changes when the folder is a copy. The database stores the id with the name and the ctime
 * (time of last change) of a marker file. Moving a folder keeps its files' ctimes, and no copy can.
 */
import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readdirSync, readSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { sync, syncTree } from './disk.js';
import type { Engine } from './engine.js';
import { walFiles } from './wal.js';

const MARKER_PREFIX = 'tokenward-marker-';

// The markers are inside the cluster, so that putting back the cluster alone replaces them too.
const markersIn = (cluster: string) => readdirSync(cluster).filter((name) => name.startsWith(MARKER_PREFIX));
const stat = (path: string) => statSync(path, { bigint: true });

/**
 * rsync skips a file that looks the same, so a backup made since the last start is put back without touching
 * the marker. But it has to replace a file of the log, which gives it away. PostgreSQL's start overwrites
 * that sign, so this must come first, and must last through a crash.
 */
export function dropMarkersIfRestored(cluster: string): void {
  const restoredTimes = walFiles(cluster)
    .filter(wasRestored)
    .map((file) => stat(file).ctimeNs);
  for (const marker of markersIn(cluster).map((name) => join(cluster, name))) {
    const markedAt = stat(marker).ctimeNs;
    if (!restoredTimes.some((restoredAt) => restoredAt > markedAt)) continue;
    rmSync(marker);
    sync(cluster);
  }
}

/** A write sets a file's mtime and ctime to the same moment. A restore then sets the mtime back. */
function wasRestored(walFile: string): boolean {
  const { mtimeNs, ctimeNs } = stat(walFile);
  // They also differ in a new file that PostgreSQL has renamed into place, until its first write.
  return mtimeNs !== ctimeNs && !isBlank(walFile);
}

function isBlank(walFile: string): boolean {
  const header = Buffer.alloc(2);
  const descriptor = openSync(walFile, 'r');
  try {
    readSync(descriptor, header);
  } finally {
    closeSync(descriptor);
  }
  return header.readUInt16LE() === 0;
}

/** Gives the folder's id. Whenever a crash interrupts this, the marker that the database names is still there. */
export async function identifyFolder(engine: Engine, cluster: string): Promise<string> {
  const describe = (name: string) => pg.escapeLiteral(`${name} ${stat(join(cluster, name)).ctimeNs}`);
  const oldMarkers = markersIn(cluster);
  const [knownId] = await engine.query(`
    CREATE SCHEMA IF NOT EXISTS tokenward_embedded;
    CREATE TABLE IF NOT EXISTS tokenward_embedded.folder (id uuid NOT NULL, marker text NOT NULL);
    SELECT id FROM tokenward_embedded.folder WHERE marker = ANY (ARRAY[${oldMarkers.map(describe).join()}]::text[])`);
  // Neither the tools that copy a folder nor release 0.1.0 sync what they write.
  if (!knownId) syncTree(cluster);

  const id = knownId ?? randomUUID();
  const marker = MARKER_PREFIX + randomUUID();
  writeFileSync(join(cluster, marker), '');
  sync(join(cluster, marker));
  sync(cluster);
  await engine.query(`
    DELETE FROM tokenward_embedded.folder;
    INSERT INTO tokenward_embedded.folder VALUES ('${id}', ${describe(marker)})`);
  for (const name of oldMarkers) rmSync(join(cluster, name));
  return id;
}
