import { type Format, isLibraryFile, type OperationError, type ProjectFiles } from '@tokenward/contracts';
import { mkdtemp, realpath, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { RuntimeUnavailableError, toOperationError } from '../errors.js';
import { isOurs } from '../is-ours.js';
import type { Program, Runtime, Started } from '../runtime.js';
import { track } from '../track.js';
import { Bytecode } from './bytecode.js';
import { cannotConfine, ForkServer, type ForkServerOptions } from './fork-server.js';
import { type Child, Forker } from './forker.js';
import { findInterpreter, targetOf } from './interpreter.js';
import { report } from './jobs.js';
import { PythonProgram } from './program.js';
import { remove, writeProject } from './project-folder.js';
import { Switchboard } from './switchboard.js';
import { WarmParents } from './warm-parents.js';
import { requireFittingWheels } from './wheels.js';

/** A large library takes seconds to import from its source. */
const DESCRIBE_LIBRARIES_MS = 30_000;

export interface PythonOptions {
  command: string;
  confined: boolean;
  spares: number;
}

export type Description =
  | { ok: true; report: unknown }
  /** `at` is the file that was being imported. */
  | { ok: false; error: OperationError; at?: string };

/** Keeps one fork server going. A start that fails is tried again at the next need. */
export class PythonRuntime implements Runtime {
  /** Outlives a fork server, so that loaded programs do too. */
  #home: ForkServerOptions | undefined;
  #warm: WarmParents | undefined;
  #server: ForkServer | undefined;
  /** Starts at the first attempt of format 2. Until it is ready, the other serves. */
  #format2: { server: ForkServer; isReady: boolean } | undefined;
  #starting: Promise<ForkServer> | undefined;
  /** Work that writes into the folder, which `close` must see finished before it removes that. */
  readonly #writers = new Set<Promise<unknown>>();
  #background: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(private readonly options: PythonOptions) {}

  async start(): Promise<Started> {
    const { confined, interpreter } = (await this.#running()).options;
    return { confined, version: interpreter.version, target: targetOf(interpreter) };
  }

  load(files: ProjectFiles): Promise<Program> {
    return track(this.#writers, this.#load(files));
  }

  describe(files: ProjectFiles, format: Format, ownTimeMs?: number): Promise<Description> {
    const usual = [...files.keys()].some(isLibraryFile) ? DESCRIBE_LIBRARIES_MS : undefined;
    return track(this.#writers, this.#describe(files, format, ownTimeMs ?? usual));
  }

  async #load(files: ProjectFiles): Promise<Program> {
    const { interpreter, socket } = (await this.#running()).options;
    const root = await this.#write(files);
    const bytecode = new Bytecode(root, files, interpreter.version, this.#takeChild);
    try {
      await bytecode.compileOwn();
    } catch (error) {
      await remove(root);
      throw error;
    }
    return new PythonProgram(root, files, bytecode, {
      takeChild: (format) => (format === 2 ? this.#takeForFormat2() : this.#takeChild()),
      socket,
      warm: this.#warm,
      inBackground: this.#inBackground,
    });
  }

  async #write(files: ProjectFiles): Promise<string> {
    const { folder, interpreter } = (await this.#running()).options;
    requireFittingWheels(files, targetOf(interpreter));
    return writeProject(folder, files);
  }

  async #describe(files: ProjectFiles, format: Format, ownTimeMs?: number): Promise<Description> {
    let root: string | undefined;
    let at: string | undefined;
    try {
      root = await this.#write(files);
      const onProgress = (file: string) => (at = file);
      const found = await report(
        await this.#takeChild(),
        { job: 'describe', root, format },
        { ownTimeMs, onProgress },
      );
      return { ok: true, report: found };
    } catch (error) {
      return { ok: false, error: toOperationError(error), ...(at && { at }) };
    } finally {
      if (root) await remove(root);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#starting?.catch(() => undefined);
    await this.#closeServers();
    await Promise.allSettled(this.#writers);
    await this.#leaveHome();
  }

  readonly #inBackground = (work: () => Promise<void>): Promise<void> => {
    const done = track(this.#writers, this.#background.then(work));
    this.#background = done.catch(() => undefined);
    return done;
  };

  readonly #takeChild = async (): Promise<Child> => (await this.#running()).take();

  async #takeForFormat2(): Promise<Child> {
    const usual = await this.#running();
    if (!this.#format2?.server.alive && usual.alive) {
      const starting = { server: new ForkServer({ ...usual.options, format2: true }), isReady: false };
      starting.server.ready.then(() => (starting.isReady = true)).catch(() => undefined);
      this.#format2 = starting;
    }
    return (this.#format2?.isReady ? this.#format2.server : usual).take();
  }

  async #closeServers(): Promise<void> {
    await Promise.all([this.#server?.close(), this.#format2?.server.close()]);
  }

  async #running(): Promise<ForkServer> {
    if (this.#closed) throw new RuntimeUnavailableError('The sandbox has been closed.');
    if (this.#server?.alive && !this.#isCleared) return this.#server;
    return (this.#starting ??= this.#startServer().finally(() => (this.#starting = undefined)));
  }

  /** Whether the system has cleared away the socket, without which no child can call. */
  get #isCleared(): boolean {
    return this.#home !== undefined && !isOurs(this.#home.socket);
  }

  async #startServer(): Promise<ForkServer> {
    let server: ForkServer | undefined;
    try {
      if (this.#isCleared) {
        await this.#closeServers();
        await this.#leaveHome();
      }
      server = new ForkServer(this.#home ?? (await this.#makeHome()));
      await server.ready;
      if (this.options.confined) await selfTest(server);
      return (this.#server = server);
    } catch (error) {
      await server?.kill();
      if (!this.#server) await this.#leaveHome();
      if (error instanceof RuntimeUnavailableError) throw error;
      throw new RuntimeUnavailableError(`Cannot start the Python runtime: ${(error as Error).message}`);
    }
  }

  async #makeHome(): Promise<ForkServerOptions> {
    const { command, confined, spares } = this.options;
    const interpreter = await findInterpreter(command);
    const folder = await mkdtemp(join(await realpath(tmpdir()), 'tokenward-python-'));
    const socket = join(folder, 'socket');
    const switchboard = new Switchboard();
    this.#home = { interpreter, folder, socket, switchboard, confined, spares };
    if (confined)
      this.#warm = new WarmParents(
        (write) => new Forker(switchboard, interpreter.pageBytes, write),
        this.#takeChild,
      );
    await switchboard.listen(socket);
    return this.#home;
  }

  async #leaveHome(): Promise<void> {
    const home = this.#home;
    if (!home) return;
    this.#home = undefined;
    await home.switchboard.close();
    await remove(home.folder);
  }
}

/** Has a child try what must be denied, since a kernel or a container may accept a rule and not enforce it. */
async function selfTest(server: ForkServer): Promise<void> {
  const { folder } = server.options;
  const canary = join(folder, 'canary');
  await writeFile(canary, '');
  const root = await writeProject(folder, new Map());
  try {
    const allowed = await report(await server.take(), { job: 'self_test', root, canary }).catch(() => {
      throw cannotConfine('a process could not lock itself with Landlock and seccomp');
    });
    if (String(allowed)) throw cannotConfine(`a locked process could still ${String(allowed)}`);
  } finally {
    await remove(root);
  }
}
