import type { RuleDraft } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { isObject } from '../plans/is-object';
import { Facts } from '../ui/page';
import { useSpan, useTime } from '../ui/time';
import { Tree, Verbatim } from '../ui/verbatim';

/** All that a rule covers, with what it leaves open said as plainly as what it fixes. */
export function RuleTerms({ rule, keyName }: { rule: RuleDraft; keyName?: string }) {
  const { t } = useTranslation();
  const [time, span] = [useTime(), useSpan()];
  const { effect, assistant, action, key_id, host, method, path, query, body, limit, expires_at } = rule;
  const any = <b>{t('rules.any')}</b>;
  const exactly = (text: string | undefined) => (text ? <Verbatim>{text}</Verbatim> : any);
  return (
    <Facts
      facts={[
        [t('operation.caller'), exactly(key_id && (keyName ?? key_id))],
        [t('operation.action'), <Verbatim>{`${assistant}/${action ?? '*'}`}</Verbatim>],
        [t('rules.method'), exactly(method)],
        [t('rules.host'), exactly(host)],
        [t('rules.path'), exactly(path)],
        [t('rules.query'), query ? <Tree value={query} /> : effect === 'allow' ? t('common.none') : any],
        [t('rules.body'), body ? <Body schema={body} /> : any],
        [
          t('rules.limit'),
          effect === 'allow' &&
            (limit ? `${limit.count} / ${span(limit.seconds)}` : <b>{t('common.none')}</b>),
        ],
        [t('keys.lifetime'), expires_at ? t('common.expires', { time: time(expires_at) }) : t('keys.never')],
      ]}
    />
  );
}

/** A schema of the shape that `ruleOf` gives is put in words. Any other is shown as it is. */
function Body({ schema }: { schema: Record<string, unknown> }) {
  const { t } = useTranslation();
  const { type, properties, required, additionalProperties, ...others } = schema;
  const members = Object.entries(isObject(properties) ? properties : {});
  const fixed = members.flatMap(([name, member]) =>
    isObject(member) && Object.keys(member).join() === 'enum' ? name : [],
  );
  const isOurs =
    type === 'object' &&
    additionalProperties === false &&
    Object.keys(others).length === 0 &&
    JSON.stringify(required) === JSON.stringify(fixed) &&
    members.every(([name, member]) => member === true || fixed.includes(name));
  if (!isOurs) return <Verbatim>{JSON.stringify(schema)}</Verbatim>;
  return (
    <>
      {members.map(([name, member]) => (
        <div key={name}>
          <Verbatim>{name}</Verbatim> ={' '}
          {isObject(member) ? (
            <Verbatim>
              {(member.enum as unknown[]).map((value) => JSON.stringify(value)).join(' | ')}
            </Verbatim>
          ) : (
            <b>{t('rules.anyValue')}</b>
          )}
        </div>
      ))}
      {t('rules.nothingElse')}
    </>
  );
}
