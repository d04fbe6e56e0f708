import { Anchor, Stack } from '@mantine/core';
import type { FileInfo } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { useWorkspace } from '../shell/workspace';
import { DownloadProblem, useDownload } from '../ui/download';
import { Verbatim } from '../ui/verbatim';

/** An operation's file, which a click downloads. */
export function FileLink({ file: { id, name, media_type, size } }: { file: FileInfo }) {
  const { i18n } = useTranslation();
  const params = { path: { ...useWorkspace().path, file: id } };
  const download = useDownload();
  const read = () => ok(api.GET('/v1/workspaces/{workspace}/files/{file}', { params, parseAs: 'blob' }));
  const bytes = new Intl.NumberFormat(i18n.language, { style: 'unit', unit: 'byte', unitDisplay: 'long' });
  return (
    <Stack gap="xs">
      <div>
        <Anchor
          component="button"
          type="button"
          inherit
          ta="start"
          underline="always"
          aria-busy={download.isPending}
          onClick={() => download.isPending || download.mutate({ name, read })}
        >
          <Verbatim>{name}</Verbatim>
        </Anchor>{' '}
        <bdi>{media_type}</bdi> · {bytes.format(size)}
      </div>
      <DownloadProblem error={download.error} />
    </Stack>
  );
}
