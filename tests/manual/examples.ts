// What vouches for each fenced block of the manual: the test that takes it from its page, or why none can.

export const TASKS = 'tests/manual/tasks.slow.spec.ts';
const AUTHORING = 'tests/manual/authoring.slow.spec.ts';
const CLIENT = 'tests/client/docs.spec.ts';
const EDITORS = 'apps/cli/src/new/editors.slow.spec.ts';
const OPERATOR = 'tests/operate/operator.ts';

const BUILDS = 'It builds or installs the clone. Its scripts must exist.';
const DOCKER = 'It needs Docker.';
const ROOT = 'It needs root.';
const SETTINGS = 'It sets the address of a server of your own. The settings must exist.';
const OUTPUT = 'It is output, or a diagram.';

/** A section has an entry for each of its blocks, in order. A whole page has one for all of them. */
export const EXAMPLES: Record<string, string[]> = {
  'README.md#tokenward': [BUILDS],
  'README.md#what-it-reaches': [AUTHORING],
  'CONTRIBUTING.md#running-it-while-you-work': [DOCKER],
  'CONTRIBUTING.md#the-console': [BUILDS],
  'docs/actions.md': [AUTHORING],
  'docs/agents.md#or-make-a-key': [TASKS],
  'docs/api.md#the-http-api': [TASKS],
  'docs/architecture.md#three-apps': [OUTPUT],
  'docs/audit.md#the-audit-log': [TASKS],
  'docs/audit.md#verifying-it': [TASKS],
  'docs/audit.md#following-it': [TASKS, TASKS],
  'docs/audit.md#following-it-over-http': [TASKS, OUTPUT],
  'docs/backup.md#embedded': [TASKS, TASKS],
  'docs/backup.md#on-your-own-servers': [OPERATOR, OPERATOR],
  'docs/backup.md#with-compose': [DOCKER, DOCKER],
  'docs/cli.md#the-command-line': [TASKS],
  'docs/cli.md#calling-and-approving': [TASKS],
  'docs/client.md#install': [TASKS, TASKS],
  'docs/client.md#call-an-action': [CLIENT],
  'docs/client.md#start-now-wait-later': [CLIENT],
  'docs/client.md#errors': [CLIENT],
  'docs/client.md#files': [CLIENT],
  'docs/client.md#webhooks': [CLIENT],
  'docs/company.md#inviting-people': [TASKS],
  'docs/company.md#personal-accounts': [TASKS],
  'docs/company.md#approvers': [TASKS],
  'docs/company.md#two-accounts-for-one-assistant': [TASKS],
  'docs/company.md#service-keys': [TASKS],
  'docs/company.md#removing-a-colleague': [TASKS],
  'docs/company.md#workspaces': [TASKS],
  'docs/data-actions.md#actions-with-no-code': [AUTHORING],
  'docs/deployment.md#docker-compose': [DOCKER],
  'docs/deployment.md#tls-in-front': [SETTINGS],
  'docs/deployment.md#your-own-providers': [DOCKER],
  'docs/deployment.md#tokenward-up': [BUILDS],
  'docs/first-action.md': [AUTHORING],
  'docs/format-1.md#its-writes': [AUTHORING],
  'docs/importing.md#importing-from-openapi': [TASKS],
  'docs/incidents.md#1-pause': [TASKS],
  'docs/incidents.md#2-see-what-was-written': [TASKS],
  'docs/incidents.md#3-revoke': [TASKS],
  'docs/incidents.md#4-resume': [TASKS],
  'docs/libraries.md#an-example': [EDITORS, EDITORS, EDITORS],
  'docs/notices.md#webhooks': [TASKS],
  'docs/notices.md#the-audit-log': [TASKS],
  'docs/notices.md#email': [SETTINGS],
  'docs/operations.md#traces': [SETTINGS],
  'docs/operations.md#rotating-the-vault-key': [DOCKER],
  'docs/own-providers.md#adding-a-provider': [TASKS],
  'docs/own-providers.md#the-file': [TASKS],
  'docs/own-providers.md#internal-hosts': [SETTINGS],
  'docs/own-providers.md#titles': [TASKS],
  'docs/own-providers.md#routes-from-a-description': [TASKS, TASKS],
  'docs/plans.md#in-the-terminal': [AUTHORING],
  'docs/providers.md#registering-an-oauth-client': [TASKS],
  'docs/quickstart.md#start-tokenward': [BUILDS],
  'docs/quickstart.md#3-copy-one-line-into-your-agent': [TASKS],
  'docs/quickstart.md#the-same-from-a-terminal': [TASKS],
  'docs/remote-mcp.md#remote-mcp-servers': [TASKS],
  'docs/remote-mcp.md#importing': [TASKS],
  'docs/remote-mcp.md#the-credential': [TASKS],
  'docs/rules.md#rules': [TASKS],
  'docs/rules.md#what-a-rule-can-say': [TASKS],
  'docs/same-machine.md#give-tokenward-an-account-of-its-own': [ROOT],
  'docs/sign-in.md#single-sign-on': [SETTINGS],
  'docs/sign-in.md#locked-out': [TASKS],
  'docs/translations.md#translating-an-assistant': [AUTHORING],
  'docs/troubleshooting.md#troubleshooting': [TASKS],
  'docs/upgrading.md#upgrading-tokenward': [TASKS],
  'docs/upgrading.md#upgrading-an-assistant': [TASKS],
};
