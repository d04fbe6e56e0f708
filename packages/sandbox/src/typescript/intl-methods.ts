/** The parts of `Intl` that a guest has, besides `Locale`. Each also has `resolvedOptions`. */
export const INTL_METHODS = {
  Collator: ['compare'],
  DateTimeFormat: ['format', 'formatToParts', 'formatRange', 'formatRangeToParts'],
  DisplayNames: ['of'],
  ListFormat: ['format', 'formatToParts'],
  NumberFormat: ['format', 'formatToParts', 'formatRange', 'formatRangeToParts'],
  PluralRules: ['select', 'selectRange'],
  RelativeTimeFormat: ['format', 'formatToParts'],
  Segmenter: ['segment'],
};

export type IntlKind = keyof typeof INTL_METHODS;

export const LOCALE_PARTS =
  'baseName language script region calendar collation hourCycle numberingSystem caseFirst numeric'.split(' ');
