import { action, type File } from '@tokenward/sdk';

export const run = action(
  { description: 'Read a file without asking.', humanRequests: ['approval'] },
  async ({ document }: { document: File }): Promise<{ text: string }> => ({
    text: new TextDecoder().decode(document.read()),
  }),
);
