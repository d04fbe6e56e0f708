import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type * as Swagger from '@nestjs/swagger';
import { PROBLEM_STATUS } from '@tokenward/service';
import type { TObject, TSchema } from 'typebox';
import { holdersOf, type Permission } from './permissions.js';

export interface RouteSpec {
  permission: Permission | 'public';
  summary: string;
  query?: TObject;
  headers?: Record<string, string>;
  body?: TSchema;
  /** The media type of a body that the handler reads for itself, after the caller is known. */
  rawBody?: string;
  /** 200 unless given. */
  status?: number;
  reply?: TSchema;
}

const PROBLEM = {
  type: 'object',
  required: ['status', 'code', 'detail'],
  properties: {
    status: { type: 'integer' },
    code: { type: 'string', enum: Object.keys(PROBLEM_STATUS) },
    detail: { type: 'string' },
    pointer: {
      type: 'string',
      description: 'A JSON pointer to the member of the body or query that is at fault.',
    },
  },
  additionalProperties: true,
};

/** The library is large and few ask for the document, so its decorators are applied only then. */
const undescribed: ((swagger: typeof Swagger) => void)[] = [];

export function describeRoute(path: string, spec: RouteSpec): MethodDecorator {
  return (...method) =>
    void undescribed.push((swagger) => {
      for (const decorate of decoratorsOf(swagger, path, spec)) decorate(...method);
    });
}

function decoratorsOf(swagger: typeof Swagger, path: string, spec: RouteSpec): MethodDecorator[] {
  const { permission, summary, query, body, rawBody } = spec;
  const problem = { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } };
  const holders = permission === 'public' ? 'anyone' : holdersOf(permission);
  const plain = (schema?: object): object => schema && JSON.parse(JSON.stringify(schema));
  return [
    swagger.ApiOperation({ summary, description: `May be called by ${holders}.` }),
    swagger.ApiResponse({ status: spec.status ?? 200, description: 'Success.', schema: plain(spec.reply) }),
    swagger.ApiResponse({ status: 'default', description: 'A problem.', content: problem }),
    ...(permission === 'public' ? [] : [swagger.ApiBearerAuth()]),
    ...(body ? [swagger.ApiBody({ schema: plain(body) })] : []),
    ...(rawBody
      ? [swagger.ApiConsumes(rawBody), swagger.ApiBody({ schema: { type: 'string', format: 'binary' } })]
      : []),
    ...(path.match(/(?<=:)\w+/g) ?? []).map((name) => swagger.ApiParam({ name, schema: { type: 'string' } })),
    ...Object.entries(spec.headers ?? {}).map(([name, description]) =>
      swagger.ApiHeader({ name, description, required: false }),
    ),
    ...Object.entries(query?.properties ?? {}).map(([name, schema]) =>
      swagger.ApiQuery({ name, schema: plain(schema), required: query?.required?.includes(name) ?? false }),
    ),
  ];
}

/** Serves `/openapi.json`, in which each object schema of `named` stands once, under its name. */
export function serveOpenApi(app: NestFastifyApplication, named: Record<string, object>): void {
  let document: Promise<object> | undefined;
  app
    .getHttpAdapter()
    .getInstance()
    .get('/openapi.json', () => (document ??= describe(app, named)));
}

async function describe(app: NestFastifyApplication, named: Record<string, object>): Promise<object> {
  const swagger = await import('@nestjs/swagger');
  for (const describeOne of undescribed.splice(0)) describeOne(swagger);
  const shapes = Object.entries(named).filter(
    ([name, shape]) => 'properties' in shape && !name.endsWith('Query'),
  );
  const names = new Map(shapes.map(([name, shape]) => [JSON.stringify(shape), name]));
  const referring = <T>(value: T): T =>
    JSON.parse(
      JSON.stringify(value, (key, inner: unknown) => {
        const name = key && names.get(JSON.stringify(inner));
        return name ? { $ref: `#/components/schemas/${name}` } : inner;
      }),
    );
  const info = new swagger.DocumentBuilder().setOpenAPIVersion('3.1.0').setTitle('Tokenward').setVersion('1');
  const base = info.addBearerAuth({ type: 'http', bearerFormat: 'A session token or an agent key' }).build();
  const { paths, components, ...rest } = swagger.SwaggerModule.createDocument(app, base);
  const schemas = Object.fromEntries(shapes.map(([name, shape]) => [name, referring(shape)]));
  return {
    ...rest,
    paths: referring(paths),
    components: { ...components, schemas: { ...schemas, Problem: PROBLEM } },
  };
}
