import { useTranslation } from 'react-i18next';

export function useTime(): (iso: string) => string {
  const { i18n } = useTranslation();
  const format = new Intl.DateTimeFormat(i18n.language, { dateStyle: 'medium', timeStyle: 'medium' });
  return (iso) => format.format(new Date(iso));
}

export function Time({ at }: { at: string }) {
  return <time dateTime={at}>{useTime()(at)}</time>;
}
