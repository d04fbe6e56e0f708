import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import {
  ApiBearerAuth,
  ApiBody,
  ApiConsumes,
  ApiHeader,
  ApiOperation,
  ApiParam,
  ApiQuery,
  ApiResponse,
  DocumentBuilder,
  SwaggerModule,
} from '@nestjs/swagger';
import { PROBLEM_STATUS } from '@tokenward/service';
import * as api from '../api.js';
import type { RouteSpec } from './route.js';

const PROBLEM = {
  type: 'object',
  required: ['status', 'code', 'detail'],
  properties: {
    status: { type: 'integer' },
    code: { type: 'string', enum: Object.keys(PROBLEM_STATUS) },
    detail: { type: 'string' },
  },
  additionalProperties: true,
};

const SHAPES = Object.entries(api).filter(
  ([name, shape]) => 'properties' in shape && !name.endsWith('Query'),
);
const NAMES = new Map(SHAPES.map(([name, shape]) => [JSON.stringify(shape), name]));

/** A schema as plain JSON, in which each named shape but `own` is a reference. */
function plain(schema: object, own?: string): object {
  const refer = (_key: string, value: unknown): unknown => {
    const name = NAMES.get(JSON.stringify(value));
    return name && name !== own ? { $ref: `#/components/schemas/${name}` } : value;
  };
  return JSON.parse(JSON.stringify(schema, refer));
}

export function describeRoute(path: string, spec: RouteSpec, audience: string): MethodDecorator[] {
  const problem = { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } };
  return [
    ApiOperation({ summary: spec.summary, description: `May be called by: ${audience}` }),
    ApiResponse({
      status: spec.status ?? 200,
      description: 'Success.',
      schema: spec.reply && plain(spec.reply),
    }),
    ApiResponse({ status: 'default', description: 'A problem.', content: problem }),
    ...(spec.who === 'anyone' ? [] : [ApiBearerAuth()]),
    ...(spec.body ? [ApiBody({ schema: plain(spec.body) })] : []),
    ...(spec.rawBody
      ? [ApiConsumes(spec.rawBody), ApiBody({ schema: { type: 'string', format: 'binary' } })]
      : []),
    ...(path.match(/(?<=:)\w+/g) ?? []).map((name) => ApiParam({ name, schema: { type: 'string' } })),
    ...Object.entries(spec.headers ?? {}).map(([name, description]) =>
      ApiHeader({ name, description, required: false }),
    ),
    ...Object.entries(spec.query?.properties ?? {}).map(([name, schema]) =>
      ApiQuery({ name, schema: plain(schema), required: spec.query?.required?.includes(name) ?? false }),
    ),
  ];
}

export function serveOpenApi(app: NestFastifyApplication): void {
  const info = new DocumentBuilder().setOpenAPIVersion('3.1.0').setTitle('Tokenward').setVersion('1');
  const base = info.addBearerAuth({ type: 'http', bearerFormat: 'A session token or an agent key' }).build();
  const schemas = Object.fromEntries(SHAPES.map(([name, shape]) => [name, plain(shape, name)]));
  base.components = { ...base.components, schemas: { ...schemas, Problem: PROBLEM } };
  const document = SwaggerModule.createDocument(app, base);
  app
    .getHttpAdapter()
    .getInstance()
    .get('/openapi.json', () => document);
}
