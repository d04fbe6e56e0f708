import { Anchor } from '@mantine/core';
import type { Operation } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { ModeBadge } from '../accounts/mode';
import { Facts } from '../ui/page';
import { leftToRight, Verbatim } from '../ui/verbatim';
import { FileLink } from './file-link';

export function OperationFacts({
  operation: { assistant, action, caller, file, request, personal },
  more,
}: {
  operation: Operation;
  more: Parameters<typeof Facts>[0]['facts'];
}) {
  const { t } = useTranslation();
  return (
    <Facts
      facts={[
        [
          t('operation.caller'),
          <>
            <Verbatim prose>{caller.name}</Verbatim> ({t(`caller.${caller.kind}`)})
            {caller.person && (
              <>
                {' '}
                · <Verbatim>{caller.person}</Verbatim>
              </>
            )}
          </>,
        ],
        [
          t('shell.account'),
          !request
            ? personal && <ModeBadge mode="personal" />
            : request.accounts.length > 0 &&
              request.accounts.map(({ name, account, connected_by, personal }) => (
                <div key={name}>
                  <bdi>{name}</bdi>{' '}
                  {account && (
                    <>
                      · <Verbatim>{account}</Verbatim>{' '}
                    </>
                  )}
                  {connected_by && t('request.connectedBy', { email: leftToRight(connected_by) })}{' '}
                  <ModeBadge mode={personal ? 'personal' : 'shared'} />
                </div>
              )),
        ],
        [
          t('operation.action'),
          <Anchor component={Link} to={`/assistants/${assistant}`} inherit>
            <Verbatim>{`${assistant}/${action}`}</Verbatim>
          </Anchor>,
        ],
        [t('operation.file'), file && <FileLink file={file} />],
        ...more,
      ]}
    />
  );
}
