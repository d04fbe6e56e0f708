import { Controller, Param, Query, Req, StreamableFile } from '@nestjs/common';
import { LIMITS } from '@tokenward/contracts';
import type { FastifyRequest } from 'fastify';
import { type Caller, From, readBytes, Route } from '../platform/http/index.js';
import { FileInfo, FileQuery } from './files.schema.js';
import { Files } from './files.service.js';

@Controller()
export class FilesController {
  constructor(private readonly files: Files) {}

  @Route('POST W/files', 'operations.call', {
    summary: "Upload a file; pass its id as an Action's file parameter",
    query: FileQuery,
    rawBody: 'application/octet-stream',
    status: 201,
    reply: FileInfo,
  })
  upload(@From() caller: Caller, @Query() { name }: FileQuery, @Req() request: FastifyRequest) {
    return this.files.upload(caller, name, () => readBytes(request, LIMITS.fileBytes));
  }

  @Route('GET W/files/:file', 'operations.call', { summary: 'Download a file' })
  async download(@From() caller: Caller, @Param('file') id: string) {
    // Never as its own type, so that an agent's file cannot become a page of ours.
    const asBytes = { type: 'application/octet-stream', disposition: 'attachment' };
    return new StreamableFile(await this.files.read(caller, id), asBytes);
  }
}
