import { Button, Card, FileButton, Stack } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import { useTranslation } from 'react-i18next';
import { useSearchParams } from 'wouter';
import { api, bytesOf, ok } from '../api/client';
import { useWorkspace } from '../shell/workspace';
import { Loaded, Problem } from '../ui/loaded';
import { Page, Section } from '../ui/page';
import { Copyable } from '../ui/verbatim';
import { Summary } from './assistants';
import { ReviewPage } from './review';

export function Install() {
  const [search, setSearch] = useSearchParams();
  const digest = search.get('digest');
  useEffect(() => void scrollTo(0, 0), [digest]);
  return digest ? (
    <ReviewPage digest={digest} />
  ) : (
    <Choose onAdmitted={(admitted) => setSearch({ digest: admitted })} />
  );
}

function Choose({ onAdmitted }: { onAdmitted(digest: string): void }) {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  const bundle = useQuery({
    queryKey: ['bundle'],
    queryFn: async () => (await ok(api.GET('/v1/bundled-assistants'))).items,
  });
  const admission = useMutation({
    mutationFn: ({ bundled, file }: { bundled?: string; file?: File }) =>
      ok(
        api.POST('/v1/workspaces/{workspace}/reviews', {
          params: { path, query: { bundled } },
          ...bytesOf(file),
        }),
      ),
    onSuccess: ({ assistant }) => onAdmitted(assistant.digest),
  });
  const pending = admission.isPending ? admission.variables : undefined;
  return (
    <Page title={t('install.title')} lead={t('install.lead')}>
      <Loaded query={bundle}>
        {(items) => (
          <div className="cards">
            {items.map((item) => (
              <Card key={item.id} component="article" aria-label={item.name}>
                <Stack gap="xs" h="100%">
                  <Summary {...item} />
                  <Button
                    mt="auto"
                    variant="light"
                    loading={pending?.bundled === item.id}
                    onClick={() => admission.mutate({ bundled: item.id })}
                  >
                    {t('install.review')}
                  </Button>
                </Stack>
              </Card>
            ))}
          </div>
        )}
      </Loaded>
      <Section
        title={t('install.upload')}
        lead={t('install.uploadLead')}
        actions={
          <FileButton
            accept=".gz,.tgz,application/gzip"
            onChange={(file) => file && admission.mutate({ file })}
            key={admission.submittedAt}
          >
            {(props) => (
              <Button {...props} variant="default" loading={Boolean(pending?.file)}>
                {t('install.choose')}
              </Button>
            )}
          </FileButton>
        }
      >
        <Copyable text="tar czf assistant.tgz --exclude node_modules --exclude '.[!/]*' -C my-assistant ." />
      </Section>
      <Problem error={admission.error} />
    </Page>
  );
}
