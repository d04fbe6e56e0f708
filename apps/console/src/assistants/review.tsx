import { Alert, Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { Review } from '@tokenward/api';
import { TriangleAlert } from 'lucide-react';
import { useTranslation } from 'react-i18next';
import { Link, useLocation } from 'wouter';
import { api, ok } from '../api/client';
import { useWorkspace } from '../shell/workspace';
import { Form } from '../ui/form';
import { Loaded } from '../ui/loaded';
import { Facts, Page, Section } from '../ui/page';
import { Names } from '../ui/verbatim';
import { About, Actions } from './actions';
import { Scopes } from './connections';

/** What an admitted version asks for, and what of that is new, before it is installed. */
export function ReviewPage({ digest }: { digest: string }) {
  const { t } = useTranslation();
  const [, navigate] = useLocation();
  const { path } = useWorkspace();
  const query = useQuery({
    queryKey: ['review', path, digest],
    queryFn: () =>
      ok(api.GET('/v1/workspaces/{workspace}/reviews/{digest}', { params: { path: { ...path, digest } } })),
  });
  async function install({ assistant: { id }, confirmation }: Review) {
    await ok(
      api.PUT('/v1/workspaces/{workspace}/assistants/{assistant}', {
        params: { path: { ...path, assistant: id } },
        body: { digest, confirmation },
      }),
    );
    navigate(`/assistants/${id}`);
  }
  const assistant = query.data?.assistant;
  return (
    <Page
      title={assistant ? `${assistant.name} ${assistant.version}` : t('install.review')}
      lead={assistant && <bdi>{assistant.description}</bdi>}
    >
      <Loaded query={query}>
        {(review) => (
          <>
            {review.installed && (
              <Alert
                color={review.widens ? 'orange' : 'green'}
                icon={review.widens && <TriangleAlert size={18} />}
                title={t(review.widens ? 'review.widens' : 'review.same', {
                  version: review.installed.version,
                })}
              >
                {t(review.widens ? 'review.widensLead' : 'review.sameLead')}
              </Alert>
            )}
            {review.installed && review.installed.genesis !== review.assistant.genesis && (
              <Alert color="orange" icon={<TriangleAlert size={18} />} title={t('review.guidanceChanged')} />
            )}
            {(review.widens || !review.installed) && <Asks review={review} />}
            <Actions assistant={review.assistant} />
            <About assistant={review.assistant} />
            <Form
              submit={t('review.install')}
              onSubmit={() => install(review)}
              beside={
                <Button component={Link} to="/assistants" variant="default">
                  {t('common.cancel')}
                </Button>
              }
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Asks({ review: { asks, assistant, installed } }: { review: Review }) {
  const { t } = useTranslation();
  const names = (list: string[]) => list.length > 0 && <Names names={list} />;
  const providers = [...new Set(asks.scopes.map(({ provider }) => provider))];
  const destinations = assistant.stored_inputs
    .filter(({ id }) => asks.stored_inputs.includes(id))
    .map(({ id, host }) => `${id} → ${host}`);
  return (
    <Section title={t(installed ? 'review.newlyAsks' : 'review.asks')}>
      <Facts
        facts={[
          [t('action.reaches'), names(asks.hosts) || (!installed && t('action.noHost'))],
          ...providers.map((provider): [string, React.ReactNode] => [
            t('review.scopes', { provider }),
            <Scopes
              provider={provider}
              scopes={asks.scopes.flatMap((asked) => (asked.provider === provider ? [asked.scope] : []))}
            />,
          ]),
          [t('storedInputs.title'), names(destinations)],
          [t('review.mutating'), names(asks.mutating_actions)],
          [t('review.loosened'), names(asks.loosened_actions)],
        ]}
      />
    </Section>
  );
}
