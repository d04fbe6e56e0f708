import { Body, Controller, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { type Caller, From, readBytes, Route } from '../platform/http/index.js';
import { McpImport, McpSource, OpenApiImport, OpenApiQuery } from './imports.schema.js';
import { Imports } from './imports.service.js';

@Controller()
export class ImportsController {
  constructor(private readonly imports: Imports) {}

  @Route('POST W/imports/openapi', 'assistants.install', {
    summary: 'Make an Assistant of an OpenAPI file and admit it, without installing it',
    query: OpenApiQuery,
    rawBody: 'application/octet-stream',
    status: 201,
    reply: OpenApiImport,
  })
  openApi(@From() caller: Caller, @Query() query: OpenApiQuery, @Req() request: FastifyRequest) {
    return this.imports.openApi(caller, query, (limit) => readBytes(request, limit));
  }

  // This makes the platform call a URL, as connecting does, so the token that `login` stores is not enough.
  @Route('POST W/imports/mcp', 'assistants.confirm', {
    summary: "Make an Assistant of a remote MCP server's tools and admit it, without installing it",
    body: McpSource,
    status: 201,
    reply: McpImport,
  })
  mcp(@From() caller: Caller, @Body() source: McpSource) {
    return this.imports.mcp(caller, source);
  }
}
