import i18next from 'i18next';
import { initReactI18next } from 'react-i18next';
import company from './locales/en/company.json';
import consent from './locales/en/consent.json';
import imports from './locales/en/imports.json';
import mail from './locales/en/mail.json';
import remote from './locales/en/remote.json';
import setup from './locales/en/setup.json';
import sso from './locales/en/sso.json';
import titles from './locales/en/titles.json';
import token from './locales/en/token.json';
import work from './locales/en/work.json';

export const LANGUAGES = {
  en: 'English',
  ar: 'العربية',
  de: 'Deutsch',
  es: 'Español',
  fr: 'Français',
  ja: '日本語',
  pt: 'Português',
  zh: '中文',
};

const en = {
  ...company,
  ...consent,
  ...imports,
  ...mail,
  ...remote,
  ...setup,
  ...sso,
  ...titles,
  ...token,
  ...work,
};
const CHOICE = 'tokenward-language';
const translations = import.meta.glob<object>(['./locales/*/*.json', '!./locales/en/*'], {
  import: 'default',
});

const listeners = new Set<() => void>();
let wanted: string | undefined;
let failed: string | undefined;

declare module 'i18next' {
  interface CustomTypeOptions {
    resources: { translation: typeof en };
  }
}

export async function startI18n(): Promise<void> {
  // React escapes what it renders.
  await i18next.use(initReactI18next).init({
    resources: { en: { translation: en } },
    lng: 'en',
    fallbackLng: 'en',
    interpolation: { escapeValue: false },
  });
  const wishes = [localStorage.getItem(CHOICE) ?? '', ...navigator.languages].map(
    (tag) => tag.split('-')[0] ?? '',
  );
  await show(wishes.find((language) => Object.hasOwn(LANGUAGES, language)) ?? 'en');
}

export function chooseLanguage(language: string): Promise<void> {
  localStorage.setItem(CHOICE, language);
  return show(language);
}

/** The name of the language that was asked for last, if its texts did not arrive. */
export const failedLanguage = (): string | undefined => failed && LANGUAGES[failed as keyof typeof LANGUAGES];

export function onLanguageFailure(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** If the texts do not arrive, the language that is shown stays. */
async function show(language: string): Promise<void> {
  wanted = language;
  const files = Object.entries(translations).filter(([path]) => path.startsWith(`./locales/${language}/`));
  const areas = await Promise.all(files.map(([, load]) => load())).catch(() => undefined);
  // On a slow link, another may have been chosen meanwhile.
  if (wanted !== language) return;
  failed = areas ? undefined : language;
  for (const listener of listeners) listener();
  if (!areas) return;
  for (const texts of areas) i18next.addResourceBundle(language, 'translation', texts);
  document.documentElement.lang = language;
  document.documentElement.dir = i18next.dir(language);
  await i18next.changeLanguage(language);
}
