import { useSyncExternalStore } from 'react';
import { useTranslation } from 'react-i18next';
import { Redirect, Route, Switch } from 'wouter';
import { useMe } from './api/queries';
import { CALLBACK_PATH, OAuthCallback } from './assistants/oauth-callback';
import { AuthLayout } from './session/auth-layout';
import { Invitation } from './session/invitation';
import { SignIn, SignOut } from './session/sign-in';
import { onSessionChange, sessionToken } from './session/token';
import { Shell } from './shell/shell';
import { Loaded } from './ui/loaded';

/** Signing in happens in place, so a link from an agent leads straight on to its page. */
export function App() {
  const token = useSyncExternalStore(onSessionChange, sessionToken);
  return (
    <Switch>
      <Route path="/invitation" component={Invitation} />
      <Route>{token ? <SignedIn key={token} /> : <SignIn />}</Route>
    </Switch>
  );
}

function SignedIn() {
  const { t } = useTranslation();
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
      <Route path={CALLBACK_PATH} component={OAuthCallback} />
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
        <AuthLayout title={t('session.noWorkspace')} lead={t('session.noWorkspaceLead', { email: me.email })}>
          <SignOut />
        </AuthLayout>
      </Route>
    </Switch>
  );
}
