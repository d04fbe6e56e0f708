import { createParamDecorator } from '@nestjs/common';
import { type Language, LANGUAGES } from '@tokenward/schemas';
import accepts from 'accepts';
import type { FastifyRequest } from 'fastify';

/** The best of our languages for the request's `Accept-Language`. */
export const InLanguage = createParamDecorator((_, context): Language => {
  const best = accepts(context.switchToHttp().getRequest<FastifyRequest>().raw).language([...LANGUAGES]);
  return LANGUAGES.find((language) => language === best) ?? 'en';
});
