import type { Contract, MessageParam, MessageRef } from '@tokenward/contracts';
import { isDomain } from './formats.js';
import type { Language, Translations } from './locales.js';
import { PLACEHOLDER } from './messages.js';
import type { Parsed } from './parser.js';
import { own } from './pointer.js';
import { quote } from './text.js';

const DNS_NAME_LABEL = /^[a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9_])?$/;

// No kind can hold a space, so an Action cannot put prose of its own before a person.
const IS_KIND: Record<MessageParam['kind'], (value: unknown) => boolean> = {
  integer: (value) => typeof value === 'number' && Number.isSafeInteger(value) && value >= 0,
  domain: (value) => typeof value === 'string' && isDomain(value),
  dns_name: (value) =>
    typeof value === 'string' && value.split('.').every((label) => DNS_NAME_LABEL.test(label)),
  identifier: (value) => typeof value === 'string' && /^[A-Za-z0-9][\w.:-]*$/.test(value),
};

/** A message in a language, or in English where it has no translation, for a field of at most `bound` characters. */
export function renderMessage(
  contract: Contract,
  translations: Translations,
  ref: MessageRef,
  language: Language,
  bound: number,
): Parsed<string> {
  const message = contract.messages.find(({ id }) => id === ref.message);
  if (!message) return { ok: false, problem: "the message is not in the contract's catalog" };
  const refuse = (problem: string): Parsed<string> => ({
    ok: false,
    problem: `the message ${quote(message.msgid)} ${problem}`,
  });

  if (message.max_length > bound)
    return refuse(`may reach ${message.max_length} characters, and its field holds ${bound}`);
  for (const { name, kind, max_length } of message.params) {
    const value = own(ref.params, name);
    if (String(value).length > max_length || !IS_KIND[kind](value)) {
      return refuse(`needs ${quote(name)} to be a valid ${kind} of at most ${max_length} characters`);
    }
  }
  if (Object.keys(ref.params).length !== message.params.length)
    return refuse('was given a parameter that it does not have');

  const template = own(translations[language], message.msgid) ?? message.msgid;
  return {
    ok: true,
    value: template.replace(PLACEHOLDER, (_placeholder, name: string) => String(ref.params[name])),
  };
}
