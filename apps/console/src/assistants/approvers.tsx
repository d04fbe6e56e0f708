import { Checkbox, MultiSelect } from '@mantine/core';
import type { Assistant } from '@tokenward/api';
import { useState } from 'react';
import { useTranslation } from 'react-i18next';
import { api, ok } from '../api/client';
import { usePersonFinder } from '../api/finders';
import { useWorkspace } from '../shell/workspace';
import { Dialog, Form } from '../ui/form';
import { Facts, Section } from '../ui/page';
import { useFound } from '../ui/search';
import { Names } from '../ui/verbatim';
import { Warning } from '../ui/warning';
import { approvalGaps, type Policy } from './policy';

export function Approvers({ assistant }: { assistant: Assistant }) {
  const { t } = useTranslation();
  const { isOwner } = useWorkspace();
  const { people, not_caller } = assistant.approvers;
  const change = (
    <Dialog label={t('approvers.change')} size="lg">
      {(close) => <ApproversForm assistant={assistant} close={close} />}
    </Dialog>
  );
  return (
    <Section title={t('approvers.title')} lead={t('approvers.lead')} actions={isOwner && change}>
      <Facts
        facts={[
          [
            t('approvers.who'),
            people ? people.length > 0 && <Names names={people} /> : t('approvers.anyone'),
          ],
          [t('approvers.own'), t(not_caller ? 'approvers.ownBarred' : 'approvers.ownAllowed')],
        ]}
      />
      <ApprovalGaps policy={assistant} />
    </Section>
  );
}

export function ApprovalGaps({ policy }: { policy: Policy }) {
  const { t } = useTranslation();
  return approvalGaps(policy).map(({ reason, names }) => (
    <Warning key={reason} title={t('approvers.gap')}>
      <span>
        {t(`approvers.gaps.${reason}`)} <Names names={names} />
      </span>
    </Warning>
  ));
}

function ApproversForm({ assistant, close }: { assistant: Assistant; close(): void }) {
  const { t } = useTranslation();
  const path = { ...useWorkspace().path, assistant: assistant.id };
  const [chosen, setChosen] = useState(assistant.approvers.people ?? []);
  const [not_caller, setNotCaller] = useState(assistant.approvers.not_caller);
  const [search, setSearch] = useState('');
  const { found, picker } = useFound(usePersonFinder('email'), search);
  const people = chosen.length > 0 ? chosen : undefined;
  const save = () =>
    ok(
      api.PUT('/v1/workspaces/{workspace}/assistants/{assistant}/approvers', {
        params: { path },
        body: { people, not_caller },
      }),
    ).then(close);
  return (
    <Form submit={t('common.save')} onSubmit={save}>
      {/* First, as the picker's list covers what is under it. */}
      <Checkbox
        label={t('approvers.notCaller')}
        checked={not_caller}
        onChange={({ target }) => setNotCaller(target.checked)}
      />
      <MultiSelect
        {...picker}
        label={t('approvers.who')}
        description={t('approvers.whoHelp')}
        placeholder={t('activity.search')}
        data={found}
        value={chosen}
        onChange={setChosen}
        searchValue={search}
        onSearchChange={setSearch}
      />
      <ApprovalGaps policy={{ ...assistant, approvers: { people: people ?? null, not_caller } }} />
    </Form>
  );
}
