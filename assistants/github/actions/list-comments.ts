import { action, type Context } from '@tokenward/sdk';
import { list, type Paged, type Paging } from '../lib/api.js';
import { type ApiPost, type Body, LONGEST, type Post, toBody, toPost } from '../lib/posts.js';
import { type Numbered, pathIn } from '../lib/repository.js';

interface Input extends Numbered, Paged {}

interface Comment extends Post, Body {}

interface Result extends Paging {
  comments: Comment[];
}

export const run = action(
  {
    description: 'Read the comments on an issue or pull request, oldest first, 20 to a page.',
    integrations: ['github'],
    effect: 'read_only',
  },
  async (input: Input, ctx: Context): Promise<Result> => {
    const path = pathIn(input, 'issues', input.number, 'comments');
    const { items, next_page } = await list<ApiPost>(ctx, path, {}, input.page);
    return {
      comments: items.map((item) => ({ ...toPost(item), ...toBody(item, LONGEST.comment) })),
      next_page,
    };
  },
);
