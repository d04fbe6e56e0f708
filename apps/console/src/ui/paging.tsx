import { Button } from '@mantine/core';
import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import { useTranslation } from 'react-i18next';

interface List<Item> {
  items: Item[];
  next_cursor: string | null;
}

export const PAGE = { limit: '50' };

/** The options of an infinite query over one of the API's lists. Its data is the items read so far. */
export function paged<Item>(read: (cursor: string | undefined) => Promise<List<Item>>) {
  return {
    queryFn: ({ pageParam }: { pageParam: string | undefined }) => read(pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next_cursor }: List<Item>) => next_cursor ?? undefined,
    select: ({ pages }: { pages: List<Item>[] }) => pages.flatMap(({ items }) => items),
  };
}

export function More({ query }: { query: UseInfiniteQueryResult }) {
  const { t } = useTranslation();
  return query.hasNextPage ? (
    <Button variant="default" loading={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
      {t('common.more')}
    </Button>
  ) : null;
}
