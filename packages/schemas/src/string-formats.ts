import { isIPv4, isIPv6 } from 'node:net';
import type { StringFormat } from '@tokenward/contracts';

// Each test takes time in proportion to the text.
const DATE = /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$/;
const TIME = /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(?<offset>Z|[+-]([01]\d|2[0-3]):[0-5]\d)?$/i;
const DURATION = /^-?P(?!$)(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(T(?!$)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?$/;
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const EMAIL = /^[^\s\p{Cc}@<>,;]{1,64}@[\p{L}\p{M}\p{N}-]{1,63}(\.[\p{L}\p{M}\p{N}-]{1,63}){1,32}$/u;
/** Only this much of a URL is parsed. It is enough for any host, and parsing a longer one takes more than linear time. */
const PARSED_LENGTH = 2048;

/** `Date` reads 30 February as a day in March. */
const isDate = (text: string): boolean => DATE.test(text) && new Date(text).toISOString().startsWith(text);

/** `wanted` completes "must be". */
export const STRING_FORMAT_RULES: Record<StringFormat, { wanted: string; test: (text: string) => boolean }> =
  {
    'date-time': {
      wanted: 'a date and time with its offset, such as 2030-01-31T09:30:00Z',
      test: (text) =>
        isDate(text.slice(0, 10)) &&
        /t/i.test(text.charAt(10)) &&
        !!TIME.exec(text.slice(11))?.groups?.offset,
    },
    date: { wanted: 'a date such as 2030-01-31', test: isDate },
    // RFC 3339 asks for an offset, but a time of day seldom has one in either language.
    time: { wanted: 'a time such as 09:30:00', test: (text) => TIME.test(text) },
    duration: { wanted: 'an ISO 8601 duration such as P1DT2H30M', test: (text) => DURATION.test(text) },
    uuid: { wanted: 'a UUID such as 123e4567-e89b-12d3-a456-426614174000', test: (text) => UUID.test(text) },
    email: { wanted: 'an email address', test: (text) => EMAIL.test(text) },
    uri: {
      wanted: 'an absolute URI such as https://example.com/a',
      test: (text) => !/[\s\p{Cc}]/u.test(text) && URL.canParse(text.slice(0, PARSED_LENGTH)),
    },
    ipv4: { wanted: 'an IPv4 address', test: (text) => text.length <= 15 && isIPv4(text) },
    ipv6: { wanted: 'an IPv6 address', test: (text) => text.length <= 128 && isIPv6(text) },
  };
