import { useTranslation } from 'react-i18next';

const UNITS = Object.entries({ day: 86_400, hour: 3_600, minute: 60 });

export function useTime(): (iso: string) => string {
  const { i18n } = useTranslation();
  const format = new Intl.DateTimeFormat(i18n.language, { dateStyle: 'medium', timeStyle: 'medium' });
  return (iso) => format.format(new Date(iso));
}

/** A length of time, in the largest unit that measures it exactly. */
export function useSpan(): (seconds: number) => string {
  const { i18n } = useTranslation();
  return (seconds) => {
    const [unit, size] = UNITS.find(([, size]) => seconds % size === 0) ?? ['second', 1];
    return new Intl.NumberFormat(i18n.language, { style: 'unit', unit, unitDisplay: 'long' }).format(
      seconds / size,
    );
  };
}

export function Time({ at }: { at: string }) {
  return <time dateTime={at}>{useTime()(at)}</time>;
}
