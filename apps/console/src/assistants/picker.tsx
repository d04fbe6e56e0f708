import { Button, Card, Group, Stack } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import { useTranslation } from 'react-i18next';
import { useLocation } from 'wouter';
import { api, bytesOf, ok } from '../api/client';
import { queryClient } from '../api/queries';
import { useWorkspace } from '../shell/workspace';
import { Loaded, Problem } from '../ui/loaded';
import { installPage } from './alias';
import { Summary } from './assistants';

interface Choice {
  bundled: string;
  review: boolean;
}

/** The bundled Assistants. One that is picked holds no credential yet, and its page shows what it asks for. */
export function Picker({ as }: { as?: string }) {
  const { t } = useTranslation();
  const [, navigate] = useLocation();
  const { path } = useWorkspace();
  const bundle = useQuery({
    queryKey: ['bundle'],
    queryFn: async () => (await ok(api.GET('/v1/bundled-assistants'))).items,
  });
  const choosing = useMutation({
    async mutationFn({ bundled, review }: Choice): Promise<string> {
      const { assistant, installed } = await ok(
        api.POST('/v1/workspaces/{workspace}/reviews', {
          params: { path, query: { bundled, as } },
          ...bytesOf(undefined),
        }),
      );
      const { id, digest } = assistant;
      // Taking the place of other code always needs a review.
      if (review || as || (installed && installed.digest !== digest)) return installPage({ digest, as });
      if (!installed)
        await ok(
          api.PUT('/v1/workspaces/{workspace}/assistants/{assistant}', {
            params: { path: { ...path, assistant: id } },
            body: { digest },
          }),
        );
      return `/assistants/${id}`;
    },
  });
  function open(page: string) {
    navigate(page);
    // Without this the Overview would offer the picker again until the list was read anew.
    void queryClient.resetQueries({ queryKey: ['assistants'] });
  }
  const button = (choice: Choice) => ({
    loading:
      choosing.isPending &&
      choosing.variables.bundled === choice.bundled &&
      choosing.variables.review === choice.review,
    disabled: choosing.isPending,
    // Given here and not to the mutation, so that it does not pull back someone who has left the page.
    onClick: () => choosing.mutate(choice, { onSuccess: open }),
  });
  return (
    <>
      <Loaded query={bundle}>
        {(items) => (
          <div className="cards picker">
            {items.map((item) => (
              <Card key={item.id} component="article" aria-label={item.name}>
                <Stack gap="xs" h="100%">
                  <Summary name={item.name} summary={item.summary} />
                  <Group gap="xs" mt="auto" grow preventGrowOverflow={false}>
                    <Button size="xs" variant="light" {...button({ bundled: item.id, review: false })}>
                      {t('token.pick')}
                    </Button>
                    <Button size="xs" variant="default" {...button({ bundled: item.id, review: true })}>
                      {t('install.review')}
                    </Button>
                  </Group>
                </Stack>
              </Card>
            ))}
          </div>
        )}
      </Loaded>
      <Problem error={choosing.error} />
    </>
  );
}
