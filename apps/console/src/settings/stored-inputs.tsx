import { Badge } from '@mantine/core';
import type { Assistant } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { useAssistants } from '../api/queries';
import { useWorkspace } from '../shell/workspace';
import { Confirm } from '../ui/form';
import { Empty, Loaded } from '../ui/loaded';
import { Row, Section } from '../ui/page';
import { Verbatim } from '../ui/verbatim';

export function StoredInputs() {
  const { t } = useTranslation();
  return (
    <Section title={t('storedInputs.title')} lead={t('storedInputs.lead')}>
      <Loaded query={useAssistants()}>{(assistants) => <StoredInputRows assistants={assistants} />}</Loaded>
    </Section>
  );
}

export function StoredInputRows({ assistants }: { assistants: Assistant[] }) {
  const { t } = useTranslation();
  const { path } = useWorkspace();
  const all = assistants.flatMap(({ id: assistant, stored_inputs }) =>
    stored_inputs.map((input) => ({ ...input, assistant })),
  );
  const forget = (assistant: string, name: string) =>
    ok(
      api.DELETE('/v1/workspaces/{workspace}/assistants/{assistant}/stored-inputs/{name}', {
        params: { path: { ...path, assistant, name } },
      }),
    );
  if (all.length === 0) return <Empty>{t('storedInputs.empty')}</Empty>;
  return (
    <ul className="rows">
      {all.map(({ assistant, id, label, host, held }) => (
        <Row
          key={`${assistant}/${id}`}
          title={<bdi>{label}</bdi>}
          detail={<Verbatim>{`${assistant}/${id} → ${host}`}</Verbatim>}
        >
          <Badge color={held ? 'green' : 'gray'}>
            {t(held ? 'storedInputs.held' : 'storedInputs.notHeld')}
          </Badge>
          {held && (
            <Confirm
              label={t('storedInputs.forget')}
              question={t('storedInputs.forgetQuestion')}
              onConfirm={() => forget(assistant, id)}
            />
          )}
        </Row>
      ))}
    </ul>
  );
}
