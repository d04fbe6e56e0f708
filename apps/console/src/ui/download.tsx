import { useMutation } from '@tanstack/react-query';
import { useTranslation } from 'react-i18next';
import { Problem } from './loaded';

/** Some browsers read the file a while after the click. */
const KEPT_MS = 60_000;

interface Download {
  name: string;
  /** Gives nothing for an empty file. */
  read(): Promise<Blob | undefined>;
}

/** A link cannot carry the bearer. So a file is read whole, and saved only if all of it came. */
export function useDownload() {
  return useMutation({
    async mutationFn({ name, read }: Download) {
      // Never as its own type, so that an agent's file cannot become a page of this origin.
      const file = new Blob([(await read()) ?? ''], { type: 'application/octet-stream' });
      const href = URL.createObjectURL(file);
      Object.assign(document.createElement('a'), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
    },
  });
}

export function DownloadProblem({ error }: { error: Error | null }) {
  const { t } = useTranslation();
  return <Problem error={error}>{t('common.downloadFailed')}</Problem>;
}
