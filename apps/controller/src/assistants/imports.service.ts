import { Injectable } from '@nestjs/common';
import { Problem } from '@tokenward/service';
import pLimit, { type LimitFunction } from 'p-limit';
import { Broker } from '../platform/broker.service.js';
import type { Caller } from '../platform/http/caller.js';
import { Settings } from '../platform/settings.js';
import { Admission } from './admission.service.js';
import { importApart } from './import-apart.js';
import type { ImportSource, ReportOf } from './import-child.js';
import type { McpImport, McpSource, OpenApiImport, OpenApiQuery } from './imports.schema.js';

/** Makes a release of an API's description, or of a remote MCP server's tools. It is then admitted and reviewed like any upload. */
@Injectable()
export class Imports {
  readonly #inTurn = pLimit(1);
  /** Each workspace has its own queue, in which uploads wait unread, so they take no memory and delay no other workspace. */
  readonly #reading = new Map<string, LimitFunction>();

  constructor(
    private readonly settings: Settings,
    private readonly broker: Broker,
    private readonly admission: Admission,
  ) {}

  openApi(
    caller: Caller,
    query: OpenApiQuery,
    read: (limit: number) => Promise<Uint8Array>,
  ): Promise<OpenApiImport> {
    return this.#import(caller, async () => ({
      bytes: await read((await import('@tokenward/importer')).MAX_DESCRIPTION_BYTES),
      query: { ...query },
    }));
  }

  /** The broker calls the server, with the same guards as for a connection. */
  async mcp(caller: Caller, { url: typed, id, token }: McpSource): Promise<McpImport> {
    const url = await this.#serverUrl(typed);
    return this.#import(caller, async () => ({
      listing: await this.broker.post('/controller/servers/list', { url, token }),
      id,
    }));
  }

  async #serverUrl(typed: string): Promise<string> {
    const { ImportError, serverUrlOf } = await import('@tokenward/importer');
    try {
      return serverUrlOf(typed, this.settings.catalog);
    } catch (error) {
      throw error instanceof ImportError
        ? new Problem('invalid_request', error.message, { pointer: '/url' })
        : error;
    }
  }

  async #import<Source extends ImportSource>(caller: Caller, read: () => Promise<Source>) {
    const line = this.#reading.get(caller.workspace) ?? pLimit(1);
    this.#reading.set(caller.workspace, line);
    const answer = await line(async () => {
      const { catalog } = this.settings;
      const job = { ...(await read()), providers: new Map(catalog), privateHosts: catalog.privateHosts };
      return this.#inTurn(() => importApart<ReportOf<Source>>(job));
    });
    if ('problem' in answer) throw new Problem(answer.code, answer.problem);
    const { archive, report } = answer;
    const { digest } = await this.admission.admit(caller, () => Promise.resolve(archive));
    return { ...report, digest };
  }
}
