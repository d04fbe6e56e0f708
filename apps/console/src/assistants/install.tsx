import { Button, FileButton, Group } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useEffect } from 'react';
import { useTranslation } from 'react-i18next';
import { useLocation, useSearchParams } from 'wouter';
import { api, bytesOf, ok } from '../api/client';
import { useWorkspace } from '../shell/workspace';
import { Problem } from '../ui/loaded';
import { Page, Section } from '../ui/page';
import { installPage } from './alias';
import { Picker } from './picker';
import { ReviewPage } from './review';

interface Source {
  file?: File;
  folder?: File[];
}

const FOLDER_INPUT: object = { webkitdirectory: '' };

export function Install() {
  const [[search], [, navigate]] = [useSearchParams(), useLocation()];
  const as = search.get('as') ?? undefined;
  const digest = search.get('digest');
  useEffect(() => void scrollTo(0, 0), [digest, as]);
  return digest ? (
    <ReviewPage key={as} digest={digest} as={as} />
  ) : (
    <Choose as={as} onAdmitted={(admitted) => navigate(installPage({ digest: admitted, as }))} />
  );
}

function Choose({ as, onAdmitted }: { as?: string; onAdmitted(digest: string): void }) {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  const admission = useMutation({
    mutationFn: async ({ file, folder }: Source) =>
      ok(
        api.POST('/v1/workspaces/{workspace}/reviews', {
          params: { path, query: { as } },
          ...bytesOf(folder ? await (await import('./zip-folder')).zipFolder(folder) : file),
        }),
      ),
  });
  // Given here and not to the mutation, so that a slow upload does not pull back someone who has left the page.
  const admit = (source: Source) =>
    admission.mutate(source, { onSuccess: ({ assistant }) => onAdmitted(assistant.digest) });
  const pending = admission.isPending ? admission.variables : undefined;
  const progress = (own: unknown) => ({ loading: Boolean(own), disabled: admission.isPending });
  return (
    <Page title={t('install.title')} lead={t('install.lead')}>
      <Picker as={as} />
      <Section title={t('install.upload')} lead={t('install.uploadLead')}>
        {/* A new key empties the inputs, so that the same file can be chosen again once it is mended. */}
        <Group gap="xs" key={admission.submittedAt}>
          <FileButton multiple inputProps={FOLDER_INPUT} onChange={(folder) => admit({ folder })}>
            {(props) => (
              <Button {...props} variant="default" {...progress(pending?.folder)}>
                {t('install.chooseFolder')}
              </Button>
            )}
          </FileButton>
          <FileButton
            accept=".zip,.gz,.tgz,application/zip,application/gzip"
            onChange={(file) => file && admit({ file })}
          >
            {(props) => (
              <Button {...props} variant="default" {...progress(pending?.file)}>
                {t('install.choose')}
              </Button>
            )}
          </FileButton>
        </Group>
      </Section>
      <Problem error={admission.error} />
    </Page>
  );
}
