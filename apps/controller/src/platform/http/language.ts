import { createParamDecorator } from '@nestjs/common';
import { type Language, LANGUAGES } from '@tokenward/schemas';
import accepts from 'accepts';
import type { FastifyRequest } from 'fastify';

/** The best of our languages for the request's `Accept-Language`. */
export function languageOf(request: FastifyRequest): Language {
  const best = accepts(request.raw).language([...LANGUAGES]);
  return LANGUAGES.find((language) => language === best) ?? 'en';
}

export const InLanguage = createParamDecorator((_, context) =>
  languageOf(context.switchToHttp().getRequest()),
);
