import { useSyncExternalStore } from 'react';
import { useTranslation } from 'react-i18next';
import { Redirect, Route, Switch, useRoute } from 'wouter';
import { useMe } from './api/queries';
import { CALLBACK_PATH, OAuthCallback } from './assistants/oauth-callback';
import { Consent, CONSENT_PATH } from './consent/consent';
import { AuthLayout } from './session/auth-layout';
import { Invitation } from './session/invitation';
import { NoAccess } from './session/no-access';
import { SignIn } from './session/sign-in';
import { SSO_CALLBACK_PATH } from './session/sso';
import { SsoCallback } from './session/sso-callback';
import { Terminal, TERMINAL_PATH } from './session/terminal';
import { onSessionChange, sessionToken } from './session/token';
import { Shell } from './shell/shell';
import { Loaded } from './ui/loaded';

/** Signing in happens in place, so a link from an agent leads straight on to its page. */
export function App() {
  const { t } = useTranslation();
  const [isCallback] = useRoute(CALLBACK_PATH);
  const [isConsent] = useRoute(CONSENT_PATH);
  const lead = isCallback ? t('connect.signInFirst') : isConsent ? t('consent.signInFirst') : undefined;
  const token = useSyncExternalStore(onSessionChange, sessionToken);
  return (
    <Switch>
      <Route path="/invitation" component={Invitation} />
      <Route path={SSO_CALLBACK_PATH} component={SsoCallback} />
      <Route>{token ? <SignedIn key={token} /> : <SignIn lead={lead} />}</Route>
    </Switch>
  );
}

function SignedIn() {
  const query = useMe();
  const me = query.data;
  if (!me) {
    return (
      <AuthLayout title="Tokenward">
        <Loaded query={query}>{() => null}</Loaded>
      </AuthLayout>
    );
  }
  const [first] = me.workspaces;
  return (
    <Switch>
      <Route path={CALLBACK_PATH}>
        <OAuthCallback me={me} />
      </Route>
      <Route path={CONSENT_PATH}>{({ request }) => <Consent me={me} request={request} />}</Route>
      <Route path={TERMINAL_PATH}>
        <Terminal me={me} />
      </Route>
      {me.workspaces.map((workspace) => (
        <Route key={workspace.id} path={`/w/${workspace.id}`} nest>
          <Shell me={me} workspace={workspace} />
        </Route>
      ))}
      {first && (
        <Route path="/">
          <Redirect to={`/w/${first.id}`} replace />
        </Route>
      )}
      <Route>
        <NoAccess me={me} />
      </Route>
    </Switch>
  );
}
