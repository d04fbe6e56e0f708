import { Alert, Button, Checkbox } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { Assistant, Review, Widening } from '@tokenward/api';
import { useTranslation } from 'react-i18next';
import { Link, useLocation } from 'wouter';
import { api, ok } from '../api/client';
import { queryClient, useAssistants } from '../api/queries';
import { RuleList } from '../rules/rules';
import { useWorkspace } from '../shell/workspace';
import { type Fields, Form } from '../ui/form';
import { Loaded } from '../ui/loaded';
import { ManyNames } from '../ui/long-list';
import { Facts, Page, Section } from '../ui/page';
import { leftToRight, Verbatim } from '../ui/verbatim';
import { Warning } from '../ui/warning';
import { About, Actions } from './actions';
import { aliasOf, titleOf } from './alias';
import { Scopes } from './connections';
import { InstallAgain } from './install-again';
import { Libraries } from './libraries';
import { useMayChange } from './may-change';
import { MARKS_FIELD, ReadMarks, remoteTools } from './remote-tools';
import { isLoss, Replaces } from './replaces';

/** What an admitted version asks for, and what of that is new, before it is installed. */
export function ReviewPage({ digest, as }: { digest: string; as?: string }) {
  const { t } = useTranslation();
  const [, navigate] = useLocation();
  const { path } = useWorkspace();
  const query = useQuery({
    queryKey: ['review', path, digest, as],
    queryFn: () =>
      ok(
        api.GET('/v1/workspaces/{workspace}/reviews/{digest}', {
          params: { path: { ...path, digest }, query: { as } },
        }),
      ),
  });
  const assistants = useAssistants();
  async function install({ assistant, confirmation, replaces }: Review, fields: Fields) {
    const { id } = assistant;
    await ok(
      api.PUT('/v1/workspaces/{workspace}/assistants/{assistant}', {
        params: { path: { ...path, assistant: id } },
        body: {
          digest,
          confirmation,
          alias: aliasOf(assistant) !== undefined,
          keep_credentials: replaces?.credentials.length ? Boolean(fields.text('keep')) : undefined,
          marked_reads: remoteTools(assistant).length > 0 ? fields.all(MARKS_FIELD) : undefined,
        },
      }),
    );
    // What was read of the version before may say that it is connected.
    queryClient.removeQueries({ queryKey: ['assistant', { ...path, assistant: id }] });
    navigate(`/assistants/${id}`);
    // Its tick boxes would otherwise open with the marks of before.
    queryClient.removeQueries({ queryKey: ['review', path] });
  }
  const assistant = query.data?.assistant;
  const mayChange = useMayChange(assistants.data?.find(({ id }) => id === assistant?.id));
  return (
    <Page
      title={assistant ? `${titleOf(assistant)} ${assistant.version}` : t('install.review')}
      lead={assistant && <bdi>{assistant.description}</bdi>}
      actions={query.data?.installed && <InstallAgain digest={digest} />}
    >
      <Loaded query={query}>
        {(review) => (
          <>
            {!mayChange && <Warning title={t('again.ownersOnly')} />}
            <Loaded query={assistants}>
              {(installed) => (
                <Changes
                  review={review}
                  baseReviewed={installed.some(({ id, reviewed }) => id === review.assistant.id && reviewed)}
                />
              )}
            </Loaded>
            {review.warnings.length > 0 && (
              <Warning title={t('review.warnings')}>
                {review.warnings.map(({ file, line, message }, index) => (
                  <Verbatim key={index}>{`${file}:${line}: ${message}`}</Verbatim>
                ))}
              </Warning>
            )}
            <Actions assistant={review.assistant} />
            <Libraries libraries={review.assistant.libraries} installed={review.installed?.libraries} />
            <About assistant={review.assistant} />
            {mayChange && (
              <Form
                submit={t('review.install')}
                onSubmit={(fields) => install(review, fields)}
                beside={
                  <Button component={Link} to="/assistants" variant="default">
                    {t('common.cancel')}
                  </Button>
                }
              >
                <ReadMarks assistant={review.assistant} />
                {/* Always asked, as an upload can name whatever creators it likes. */}
                {review.replaces && review.replaces.credentials.length > 0 && (
                  <Checkbox
                    name="keep"
                    defaultChecked={!review.replaces.other_creators}
                    label={t('review.keep', { names: leftToRight(review.replaces.credentials.join(', ')) })}
                  />
                )}
              </Form>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** Only the same creators' version that a person has reviewed is a base to compare with. Without one, everything is shown. */
function Changes({ review, baseReviewed }: { review: Review; baseReviewed: boolean }) {
  const { t } = useTranslation();
  const { assistant, installed, replaces, asks, allow_rules } = review;
  const widens = review.widens && Object.values(asks).some((list) => list.length > 0);
  const comparable = installed && baseReviewed && !replaces?.other_creators;
  return (
    <>
      <Replaces review={review} />
      {installed && widens && (
        <Warning title={t('review.widens', { version: installed.version })}>{t('review.widensLead')}</Warning>
      )}
      {comparable && !widens && !(replaces && isLoss(replaces)) && (
        <Alert color="green" title={t('review.same', { version: installed.version })}>
          {t('review.sameLead')}
        </Alert>
      )}
      {installed && installed.genesis !== assistant.genesis && (
        <Warning title={t('review.guidanceChanged')} />
      )}
      {!comparable && <Asks assistant={assistant} asks={{ ...asks, ...everythingAsked(assistant) }} />}
      {comparable && widens && <Asks assistant={assistant} asks={asks} onlyNew />}
      {allow_rules.length > 0 && (
        <Section title={t('rules.title')} lead={t('review.rulesKept')}>
          <RuleList rules={allow_rules} />
        </Section>
      )}
    </>
  );
}

function everythingAsked({ allowed_hosts, reads, integrations, stored_inputs, actions }: Assistant) {
  return {
    hosts: allowed_hosts,
    reads,
    scopes: integrations.flatMap(({ provider, scopes }) => scopes.map((scope) => ({ provider, scope }))),
    stored_inputs: stored_inputs.map(({ id }) => id),
    mutating_actions: actions.filter(({ effect }) => effect === 'mutating').map(({ id }) => id),
  };
}

function Asks({ assistant, asks, onlyNew }: { assistant: Assistant; asks: Widening; onlyNew?: boolean }) {
  const { t } = useTranslation();
  const names = (list: string[]) => list.length > 0 && <ManyNames names={list} />;
  const unchecked = assistant.actions.filter(({ unchecked_post }) => unchecked_post).map(({ id }) => id);
  const providers = [...new Set(asks.scopes.map(({ provider }) => provider))];
  const destinations = assistant.stored_inputs
    .filter(({ id }) => asks.stored_inputs.includes(id))
    .map(({ id, host }) => `${id} → ${host}`);
  return (
    <Section title={t(onlyNew ? 'review.newlyAsks' : 'review.asks')}>
      <Facts
        facts={[
          [t('action.reaches'), names(asks.hosts) || (!onlyNew && t('action.noHost'))],
          ...providers.map((provider): [string, React.ReactNode] => [
            t('review.scopes', { provider }),
            <Scopes
              provider={provider}
              scopes={asks.scopes.flatMap((asked) => (asked.provider === provider ? [asked.scope] : []))}
            />,
          ]),
          [t('storedInputs.title'), names(destinations)],
          [t('review.reads'), names(asks.reads)],
          [t('review.mutating'), names(asks.mutating_actions)],
          [t('review.unchecked'), !onlyNew && names(unchecked)],
          [t('remote.changed'), onlyNew && names(asks.remote_tools ?? [])],
          [t('review.loosened'), names(asks.loosened_actions)],
        ]}
      />
    </Section>
  );
}
