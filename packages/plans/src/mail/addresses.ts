// Only the plain forms of RFC 5322, which every server reads alike: no group, comment, route or quoted local part.
import { decodeWords } from 'postal-mime';
import { insist, type Mailbox } from './mail.js';

const ADDRESS = String.raw`[\w.!#$%&'*+/=?^{|}~-]{1,64}@[A-Za-z0-9.-]{1,255}`;
const NAME = String.raw`"((?:[^"\\\p{Cc}]|\\[ -~])*)" *|([^"\\()<>[\]:;@,\p{Cc}]*)`;
const MAILBOX = new RegExp(`(?:(${ADDRESS})|(?:${NAME})<(${ADDRESS})>) *(?:, *|$)`, 'guy');
const ONE_ADDRESS = new RegExp(`^${ADDRESS}$`);
const ENCODED_WORD =
  /=\?(utf-8|us-ascii|iso-8859-\d+|windows-125\d)\?(b\?[a-z0-9+/]*={0,2}|q\?[!->@-~]*)\?=/gi;
const LONGEST_LIST = 64 * 1024;

export function mailbox(address: string, name?: string): Mailbox {
  // Some servers decode an encoded word even in an address.
  insist(ONE_ADDRESS.test(address) && !address.includes('=?'));
  return name ? { address, name } : { address };
}

export function mailboxesIn(header: string): Mailbox[] {
  insist(header.length <= LONGEST_LIST);
  const list = header.replaceAll('\t', ' ').trim();
  const found = [...list.matchAll(MAILBOX)];
  insist(found.map(([whole]) => whole).join('') === list);
  return found.map(([, bare, quoted, words = '', bracketed = '']) =>
    mailbox(bare ?? bracketed, wordsIn(quoted?.replace(/\\(.)/g, '$1') ?? words.trim())),
  );
}

/** A header's text, with its encoded words decoded. */
export function wordsIn(text: string): string {
  if (!/=\?[^?]*\?[bq]\?/i.test(text.replace(ENCODED_WORD, ''))) return decodeWords(text);
  // An encoded word of any other kind is shown as it is, since decoding could drop a part of it.
  return text;
}
