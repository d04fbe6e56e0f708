import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sync, syncTree } from './disk.js';
import { DataFolderError } from './errors.js';
import { unpackTemplate } from './template.js';

const POSTGRES_MAJOR = '19';

/** Gives the path of PostgreSQL's own folder within the data folder, and creates it the first time. */
export function ensureCluster(folder: string): string {
  const cluster = join(folder, 'postgres');
  if (!existsSync(cluster)) createCluster(cluster);

  const major = readFileSync(join(cluster, 'PG_VERSION'), 'utf8').trim();
  if (!/^[\d.]+$/.test(major)) throw new Error('its file postgres/PG_VERSION is damaged');
  if (major !== POSTGRES_MAJOR) {
    throw new DataFolderError(
      `The data folder ${folder} was made by PostgreSQL ${major}, and this release embeds PostgreSQL ${POSTGRES_MAJOR}.`,
    );
  }
  return cluster;
}

/** Built aside, synced and then renamed, so that neither a kill nor a power cut leaves a half-made cluster. */
function createCluster(cluster: string): void {
  const draft = `${cluster}.draft`;
  const discardDraft = () => rmSync(draft, { recursive: true, force: true });
  discardDraft();
  try {
    unpackTemplate(draft);
    syncTree(draft);
    renameSync(draft, cluster);
  } finally {
    discardDraft();
  }
  sync(dirname(cluster));
}
