import { Controller, Param, Query, Req, StreamableFile } from '@nestjs/common';
import { LIMITS } from '@tokenward/contracts';
import type { FastifyRequest } from 'fastify';
import { type Caller, From } from '../http/caller.js';
import { readBytes } from '../http/raw-body.js';
import { Route, WORKSPACE } from '../http/route.js';
import { FileInfo, FileQuery } from './files.api.js';
import { Files } from './files.js';

@Controller()
export class FilesController {
  constructor(private readonly files: Files) {}

  @Route('POST', `${WORKSPACE}/files`, {
    who: 'either',
    summary: "Upload a file; pass its id as an Action's file parameter",
    query: FileQuery,
    rawBody: 'application/octet-stream',
    status: 201,
    reply: FileInfo,
  })
  async upload(
    @From() caller: Caller,
    @Param('workspace') workspace: string,
    @Query() { name }: FileQuery,
    @Req() request: FastifyRequest,
  ): Promise<FileInfo> {
    return this.files.upload(caller, workspace, name, await readBytes(request, LIMITS.fileBytes));
  }

  @Route('GET', `${WORKSPACE}/files/:file`, { who: 'either', summary: 'Download a file' })
  async download(
    @From() caller: Caller,
    @Param() path: { workspace: string; file: string },
  ): Promise<StreamableFile> {
    const { content } = await this.files.read(caller, path.workspace, path.file);
    // Never as its own type, so that an agent's file cannot become a page of ours.
    return new StreamableFile(content, { type: 'application/octet-stream', disposition: 'attachment' });
  }
}
