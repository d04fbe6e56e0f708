import { createParamDecorator } from '@nestjs/common';
import type { Language } from '@tokenward/schemas';
import { type Caller, languageOf, requestOf } from '../platform/http/index.js';

export interface Viewer {
  caller: Caller;
  language: Language;
}

export const For = createParamDecorator((_, context) => ({
  caller: requestOf(context).caller,
  language: languageOf(requestOf(context)),
}));
