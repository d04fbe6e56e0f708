/* global document, location */
const form = document.querySelector('form');
const connect = document.querySelector('#connect');
const say = (text) => (document.querySelector('[role=status]').textContent = text);
const query = new URLSearchParams(location.search);
const [, workspace, assistant, provider] =
  /^\/w\/([\w-]+)\/assistants\/([\w-]+)\/connect\/([\w-]+)$/.exec(location.pathname) ?? [];
const invited = location.pathname === '/invitation';

async function post(path, body = {}) {
  const response = await fetch(path, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

form.addEventListener('submit', (event) => {
  event.preventDefault();
  const account = Object.fromEntries(new FormData(form));
  const signedIn = invited
    ? post('/v1/invitations/acceptance', { ...account, token: location.hash.slice(1) }).then(() =>
        location.replace('/'),
      )
    : post('/v1/sessions', account).then(() => location.reload());
  signedIn.catch((error) => say(error.message));
});

connect.addEventListener('click', () =>
  post(`/v1/workspaces/${workspace}/assistants/${assistant}/integrations/${provider}/authorization`).then(
    ({ url }) => location.assign(url),
    (error) => say(error.message),
  ),
);

const me = await fetch('/v1/me');
form.hidden = me.ok && !invited;
connect.hidden = !(me.ok && provider);
if (invited) say('Choose your email and a password of at least 12 characters.');
else if (!me.ok) say('Sign in to go on.');
else if (provider) say(`Connect ${provider} for the Assistant ${assistant}.`);
else if (query.has('error')) say('The connection was not made. Start again from the link.');
else if (query.has('missing_scopes')) say('Connected, but without every scope that the Assistant asks for.');
else
  say(
    query.has('connected')
      ? 'Connected. You can close this page.'
      : `Signed in as ${(await me.json()).email}.`,
  );
