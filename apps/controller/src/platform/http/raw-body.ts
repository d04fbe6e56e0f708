import { Problem } from '@tokenward/service';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { RawBodyError } from 'raw-body';
import { specOf } from './route.js';

const BYTES = 'application/octet-stream';

/** An upload stays in its socket, whatever type it claims, until the guards have passed and the handler asks. */
export function leaveRawBodiesUnread(fastify: FastifyInstance): void {
  fastify.addContentTypeParser(BYTES, (_request, _stream, done) => done(null));
  fastify.addHook('onRequest', (request, _reply, done) => {
    if (specOf(request)?.rawBody) request.headers['content-type'] = BYTES;
    done();
  });
}

export async function readBytes(request: FastifyRequest, limit: number): Promise<Buffer> {
  // It brings the tables of every character set along.
  const { default: getRawBody } = await import('raw-body');
  return getRawBody(request.raw, { limit, length: request.headers['content-length'] }).catch(
    (error: RawBodyError) => {
      if (error.statusCode !== 413) throw error;
      request.raw.resume();
      throw new Problem('too_large', `The upload is over the limit of ${limit} bytes.`);
    },
  );
}
