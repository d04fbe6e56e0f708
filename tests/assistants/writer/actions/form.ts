import { action, type Context, type File, integer, text } from '@tokenward/sdk';
import { WORDING } from '../lib/calls.js';

export const run = action(
  {
    description: 'Ask one of everything, then read a file.',
    humanRequests: [
      'input:text',
      'input:textarea',
      'input:phone',
      'input:select',
      'input:choice',
      'input:choices',
      'auth:password',
    ],
  },
  async ({ document }: { document: File }, ctx: Context): Promise<{ answers: string[] }> => {
    const field = { ...WORDING, label: WORDING.title };
    const options = ['red', 'green'].map((value) => ({ value, label: WORDING.title }));
    const answers = [
      await ctx.requestInput({ kind: 'text', ...field, maxLength: 5 }),
      await ctx.requestInput({ kind: 'textarea', ...field }),
      await ctx.requestInput({ kind: 'phone', ...field }),
      await ctx.requestInput({ kind: 'select', ...field, options }),
      await ctx.requestInput({ kind: 'choice', ...field, options, required: false }),
      ...(await ctx.requestInput({ kind: 'choices', ...field, options })),
    ];
    await ctx.requestAuth('password', {
      title: text('Read {size} bytes?', { size: integer(document.size, { digits: 7 }) }),
      description: WORDING.description,
    });
    return { answers: [...answers, document.mediaType, new TextDecoder().decode(document.read())] };
  },
);
