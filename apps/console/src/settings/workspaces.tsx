import { Anchor, Badge, TextInput } from '@mantine/core';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import { api, ok } from '../api/client';
import { useWorkspace } from '../shell/workspace';
import { Dialog, Form } from '../ui/form';
import { Row, Section } from '../ui/page';
import { Verbatim } from '../ui/verbatim';
import { DeleteWorkspace, RenameWorkspace } from './this-workspace';

export function Workspaces() {
  const { t } = useTranslation();
  const { me, workspace } = useWorkspace();
  const create = (
    <Dialog label={t('workspaces.create')} button={{ variant: 'filled' }}>
      {(close) => (
        <Form
          submit={t('workspaces.create')}
          onSubmit={({ text }) =>
            ok(api.POST('/v1/workspaces', { body: { id: text('id'), name: text('name') } })).then(close)
          }
        >
          <TextInput name="name" label={t('common.name')} required data-autofocus />
          <TextInput
            name="id"
            label={t('operation.id')}
            description={t('workspaces.idHelp')}
            autoCapitalize="none"
            spellCheck={false}
            required
          />
        </Form>
      )}
    </Dialog>
  );
  return (
    <Section title={t('workspaces.title')} lead={t('workspaces.lead')} actions={me.operator && create}>
      <ul className="rows">
        {me.workspaces.map(({ id, name, role }) => (
          <Row
            key={id}
            title={
              <Anchor component={Link} to={`~/w/${id}`} inherit>
                <bdi>{name}</bdi>
              </Anchor>
            }
            detail={<Verbatim>{id}</Verbatim>}
          >
            <Badge color="gray">{t(`people.${role}`)}</Badge>
            {id === workspace.id && role === 'owner' && (
              <>
                <RenameWorkspace />
                <DeleteWorkspace />
              </>
            )}
          </Row>
        ))}
      </ul>
    </Section>
  );
}
