import { Redirect, Route, Switch, useSearch } from 'wouter';
import { useTranslation } from 'react-i18next';
import { ApiError } from './api/client';
import { useMe } from './api/queries';
import type { Me } from './api/types';
import { Doorway } from './session/doorway';
import { Invitation } from './session/invitation';
import { SignIn, SignOut } from './session/sign-in';
import { Shell } from './shell/shell';
import { Loaded } from './ui/loaded';

/** Signing in happens in place, so a link from an agent leads straight on to its page. */
export function App() {
  const me = useMe();
  return (
    <Switch>
      <Route path="/invitation" component={Invitation} />
      <Route>
        {me.error instanceof ApiError && me.error.code === 'unauthenticated' ? (
          <SignIn />
        ) : me.data ? (
          <Workspaces me={me.data} />
        ) : (
          <Doorway title="Tokenward">
            <Loaded query={me}>{() => null}</Loaded>
          </Doorway>
        )}
      </Route>
    </Switch>
  );
}

function Workspaces({ me }: { me: Me }) {
  const { t } = useTranslation();
  const search = useSearch();
  const [first] = me.workspaces;
  return (
    <Switch>
      {me.workspaces.map((workspace) => (
        <Route key={workspace.id} path={`/w/${workspace.id}`} nest>
          <Shell me={me} workspace={workspace} />
        </Route>
      ))}
      {first && (
        <Route path="/">
          <Redirect to={`/w/${first.id}${search && `?${search}`}`} replace />
        </Route>
      )}
      <Route>
        <Doorway title={t('session.noWorkspace')} lead={t('session.noWorkspaceLead', { email: me.email })}>
          <SignOut />
        </Doorway>
      </Route>
    </Switch>
  );
}
