import { isNearlyFull } from './disk.js';
import { Engine } from './engine.js';
import { dropMarkersIfRestored, identifyFolder } from './folder-id.js';
import { markCommittedRows, shrinkWal, walFiles } from './wal.js';

/** One more file than this brings on a checkpoint. */
const WAL_FILES = 2;
/** A start keeps the whole process busy, so one that failed is not tried again at once. */
const RESTART_PAUSE_MS = 2000;
/**
 * For transactions that come `often`, a reading of the log's size and the disk's room holds this long. Far less than the
 * reserve can be written meanwhile.
 */
const CHECK_MS = 50;

/** Does what a PostgreSQL server's other processes would: checkpoints, and a restart after a crash. */
export class Supervisor {
  readonly #cluster: string;
  readonly #folderId: string;
  #engine: Engine;
  /** Unknown until the present engine has been given its settings. */
  #readOnly: boolean | undefined;
  #walFilesAllowed = WAL_FILES;
  #checkedAt = 0;
  #failedStart: { error: unknown; at: number } | undefined;

  private constructor(cluster: string, engine: Engine, folderId: string) {
    this.#cluster = cluster;
    this.#engine = engine;
    this.#folderId = folderId;
  }

  static async start(cluster: string): Promise<Supervisor> {
    dropMarkersIfRestored(cluster);
    const engine = await Engine.start(cluster);
    try {
      // First, because the log may be what has filled the disk.
      await shrinkWal(engine, cluster);
      return new Supervisor(cluster, engine, await identifyFolder(engine, cluster));
    } catch (error) {
      await engine.close();
      throw error;
    }
  }

  /** To be called before each transaction, and never within one. It throws if PostgreSQL cannot be started. */
  async prepare(often: boolean): Promise<void> {
    if (!this.#engine.running) await this.#restart();
    if (often && this.#readOnly !== undefined && performance.now() - this.#checkedAt < CHECK_MS) return;
    this.#checkedAt = performance.now();
    await this.#boundWal();
    await this.#applySettings();
  }

  /** It is another after a restart. */
  get engine(): Engine {
    return this.#engine;
  }

  close(): Promise<void> {
    return this.#engine.close();
  }

  async #restart(): Promise<void> {
    const failed = this.#failedStart;
    if (failed && performance.now() - failed.at < RESTART_PAUSE_MS) throw failed.error;
    try {
      this.#engine = await Engine.start(this.#cluster);
      this.#readOnly = undefined;
    } catch (error) {
      this.#failedStart = { error, at: performance.now() };
      throw error;
    }
  }

  async #boundWal(): Promise<void> {
    const count = walFiles(this.#cluster).length;
    if (count <= this.#walFilesAllowed) return;
    try {
      await markCommittedRows(this.#engine);
      await shrinkWal(this.#engine, this.#cluster);
      this.#walFilesAllowed = WAL_FILES;
    } catch (error) {
      if (!this.#engine.running) throw error;
      // The log still holds every change, so clients can go on. The next new file brings another try.
      this.#walFilesAllowed = count;
    }
  }

  /** Writes stop while there is still room, because PostgreSQL crashes when it cannot write its log. */
  async #applySettings(): Promise<void> {
    const readOnly = isNearlyFull(this.#cluster);
    if (readOnly === this.#readOnly) return;
    await this.#engine.query(
      `SET default_transaction_read_only = ${readOnly}; SET tokenward.folder_id = '${this.#folderId}'`,
    );
    this.#readOnly = readOnly;
  }
}
