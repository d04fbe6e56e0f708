import { ActionIcon, Anchor, Badge, Group, Menu, NativeSelect, Text } from '@mantine/core';
import type { Me, Workspace } from '@tokenward/api';
import {
  Activity as Pulse,
  Blocks,
  CircleUserRound,
  House,
  Inbox as Tray,
  Settings as Cog,
} from 'lucide-react';
import { useEffect } from 'react';
import { useTranslation } from 'react-i18next';
import { Link, Redirect, Route, Switch, useLocation } from 'wouter';
import { Activity } from '../activity/activity';
import { OperationPage } from '../activity/operation-page';
import { NeedingContext, useLiveInbox, useNeeding } from '../api/live';
import { AssistantPage } from '../assistants/assistant-page';
import { Assistants } from '../assistants/assistants';
import { ConnectPage } from '../assistants/connections';
import { Install } from '../assistants/install';
import { Home } from '../home/home';
import { ImportPage } from '../imports/import-page';
import { McpImportPage } from '../imports/mcp-page';
import { Inbox } from '../inbox/inbox';
import { Incident } from '../incident/incident';
import { WorkspacePaused } from '../incident/pause';
import logo from '../logo.svg';
import { signOut } from '../session/sign-out';
import { Settings } from '../settings/settings';
import { Page } from '../ui/page';
import { LanguageFailure } from './language-failure';
import { Preferences } from './preferences';
import { WorkspaceContext } from './workspace';

const SECTIONS = [
  { name: 'home', to: '/', within: /^\/(incident)?$/, Icon: House },
  { name: 'inbox', to: '/inbox', within: /^\/inbox/, Icon: Tray },
  { name: 'assistants', to: '/assistants', within: /^\/(assistants|install|import)/, Icon: Blocks },
  { name: 'activity', to: '/activity', within: /^\/(activity|operations)/, Icon: Pulse },
  { name: 'settings', to: '/settings', within: /^\/settings/, Icon: Cog },
] as const;

export function Shell({ me, workspace }: { me: Me; workspace: Workspace }) {
  const { t } = useTranslation();
  return (
    <WorkspaceContext value={{ me, workspace }}>
      <NeedingContext value={useLiveInbox(workspace.id)}>
        <div className="shell">
          <Header me={me} workspace={workspace} />
          <Navigation />
          <main>
            <LanguageFailure />
            <WorkspacePaused />
            <Switch>
              <Route path="/" component={Home} />
              <Route path="/inbox" component={Inbox} />
              <Route path="/assistants" component={Assistants} />
              {workspace.role === 'user' && (
                <Route path={/^\/(install|import)(\/|$)/}>
                  <Redirect to="/assistants" replace />
                </Route>
              )}
              <Route path="/install" component={Install} />
              <Route path="/import" component={ImportPage} />
              <Route path="/import/mcp" component={McpImportPage} />
              <Route path="/assistants/:id" component={AssistantPage} />
              <Route path="/assistants/:id/connect/:provider" component={ConnectPage} />
              <Route path="/activity/:tab?" component={Activity} />
              <Route path="/operations/:id" component={OperationPage} />
              {workspace.role === 'owner' && <Route path="/incident" component={Incident} />}
              <Route path="/settings/:tab?" component={Settings} />
              <Route>
                <Page title={t('problem.not_found')}>
                  <Anchor component={Link} to="/" underline="always">
                    {t('home.open')}
                  </Anchor>
                </Page>
              </Route>
            </Switch>
          </main>
        </div>
      </NeedingContext>
    </WorkspaceContext>
  );
}

function Header({ me, workspace }: { me: Me; workspace: Workspace }) {
  const { t } = useTranslation();
  const [, navigate] = useLocation();
  const several = me.workspaces.length > 1;
  return (
    <Group component="header" wrap="nowrap" gap="xs">
      <img src={logo} alt="" width={28} height={28} />
      <Text fw={700} size="lg" className={several ? 'wide-only' : undefined}>
        Tokenward
      </Text>
      {several && (
        <NativeSelect
          aria-label={t('shell.workspace')}
          ms="sm"
          value={workspace.id}
          data={me.workspaces.map(({ id, name }) => ({ value: id, label: name }))}
          onChange={({ target }) => navigate(`~/w/${target.value}`)}
        />
      )}
      <Group ms="auto" gap={4} wrap="nowrap">
        <Preferences />
        <Menu position="bottom-end" withInitialFocusPlaceholder={false}>
          <Menu.Target>
            <ActionIcon variant="subtle" color="gray" size="lg" aria-label={t('shell.account')}>
              <CircleUserRound size={18} />
            </ActionIcon>
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Label>
              <bdi dir="ltr">{me.email}</bdi>
            </Menu.Label>
            {workspace.role === 'owner' && (
              <Menu.Item onClick={() => navigate('/incident')}>{t('incident.open')}</Menu.Item>
            )}
            <Menu.Item onClick={signOut}>{t('session.signOut')}</Menu.Item>
            <Menu.Divider />
            <Menu.Label>{t('shell.version', { version: me.version })}</Menu.Label>
          </Menu.Dropdown>
        </Menu>
      </Group>
    </Group>
  );
}

function Navigation() {
  const { t } = useTranslation();
  const [location] = useLocation();
  useEffect(() => void scrollTo(0, 0), [location]);
  const { waiting } = useNeeding();
  return (
    <nav>
      <div>
        {SECTIONS.map(({ name, to, within, Icon }) => (
          <Link key={name} to={to} aria-current={within.test(location) ? 'page' : undefined}>
            <Icon size={19} />
            {t(`${name}.title`)}
            {name === 'inbox' && waiting > 0 && (
              <Badge className="count" variant="filled" size="sm">
                {waiting}
              </Badge>
            )}
          </Link>
        ))}
      </div>
    </nav>
  );
}
