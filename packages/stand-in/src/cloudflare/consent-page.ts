import { text } from 'node:stream/consumers';
import type { InteractionResults, Provider } from 'oidc-provider';

type Context = Parameters<Parameters<Provider['use']>[0]>[0];

export const CONSENT_PATH = '/oauth2/consent/';
const ACCOUNT_ID = 'stand-in';

/** Shows the page on GET and takes its answer on POST. There is one account and no sign-in. */
export async function serveConsent(provider: Provider, context: Context): Promise<void> {
  const { params } = await provider.interactionDetails(context.req, context.res);
  const requested = String(params.scope).split(' ');
  if (context.method !== 'POST') {
    context.type = 'html';
    context.body = page(requested);
    return;
  }

  const form = new URLSearchParams(await text(context.req));
  let result: InteractionResults = {
    error: 'access_denied',
    error_description: 'The person denied the request.',
  };
  if (form.get('decision') === 'allow') {
    const grant = new provider.Grant({ accountId: ACCOUNT_ID, clientId: String(params.client_id) });
    for (const scope of requested) {
      if (form.has('scope', scope)) grant.addOIDCScope(scope);
      else grant.rejectOIDCScope(scope);
    }
    result = { login: { accountId: ACCOUNT_ID }, consent: { grantId: await grant.save() } };
  }
  context.status = 303;
  context.redirect(await provider.interactionResult(context.req, context.res, result));
}

/** The scopes need no escaping: a request with any scope outside the fixed list never gets this far. */
function page(scopes: string[]): string {
  const boxes = scopes.map(
    (scope) => `<p><label><input type="checkbox" name="scope" value="${scope}" checked> ${scope}</label></p>`,
  );
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Cloudflare stand-in</title>
<link rel="icon" href="data:,">
<style>
  body { font: 1rem/1.5 system-ui, sans-serif; max-width: 30rem; margin: 4rem auto; padding: 0 1rem }
  button { font: inherit; margin: 1rem 0.5rem 0 0; padding: 0.4rem 1.2rem }
</style>
<main>
  <h1>Cloudflare stand-in</h1>
  <p>This is a local stand-in, not Cloudflare. No real account is involved.</p>
  <form method="post">
    <fieldset><legend>The application asks for</legend>${boxes.join('')}</fieldset>
    <button name="decision" value="allow">Allow</button>
    <button name="decision" value="deny">Deny</button>
  </form>
</main>
</html>`;
}
