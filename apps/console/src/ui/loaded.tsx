import { Alert, Button, Skeleton, Stack, Text } from '@mantine/core';
import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { ApiError } from '../api/client';
import en from '../locales/en/work.json';
import { useAttention } from './focus';
import { Verbatim } from './verbatim';

interface Query<Data> {
  data: Data | undefined;
  error: Error | null;
  refetch(): unknown;
}

/** A failure that the console words itself. In a `Form`, it shows at the field of that name. */
export class Refusal extends Error {
  constructor(
    sentence: string,
    readonly field?: string,
  ) {
    super(sentence);
  }
}

/** The codes whose English detail says more than their translated sentence can. */
const DETAILED = [
  'invalid_request',
  'invalid_input',
  'scope_not_enabled',
  'sso_refused',
  'token_refused',
  'too_large',
  'unavailable',
  'rate_limited',
  'too_early',
];

/** What other errors mean here: those of `fetch`, of a proxy, and of a passkey prompt. */
const OTHER_ERRORS: Record<string, string> = {
  TypeError: 'offline',
  GatewayError: 'offline',
  TooLargeError: 'too_large',
  NotAllowedError: 'passkey_cancelled',
  InvalidStateError: 'passkey_exists',
  SecurityError: 'passkey_address',
};

const isKnown = (code: string): code is keyof typeof en.problem => Object.hasOwn(en.problem, code);

function codeOf(error: Error): keyof typeof en.problem {
  const code = error instanceof ApiError ? error.code : (OTHER_ERRORS[error.name] ?? '');
  if (code === 'offline' && !navigator.onLine) return 'no_network';
  return isKnown(code) ? code : 'internal';
}

interface ProblemProps {
  error: Error | null;
  /** For a failure that the person did not just cause, which must not take the focus from them. */
  quiet?: boolean;
  children?: ReactNode;
}

/** A failure in a sentence, with its cause. It comes into view and takes the focus. */
export function Problem({ error, quiet, children }: ProblemProps) {
  const { t } = useTranslation();
  const ref = useAttention(!quiet && error);
  if (!error) return null;
  const code = codeOf(error);
  const worded = error instanceof Refusal;
  const diagnostics = error instanceof ApiError ? error.problem.diagnostics : undefined;
  const details = diagnostics?.map(({ file, line, message }) => `${file}:${line}: ${message}`) ?? [];
  if (!worded && (code === 'internal' || DETAILED.includes(code))) details.push(error.message);
  return (
    <Alert
      ref={ref}
      tabIndex={-1}
      color="red"
      icon={<CircleAlert size={18} />}
      title={worded ? error.message : t(`problem.${code}`)}
    >
      {(details.length > 0 || children) && (
        <Stack gap="xs" align="start">
          {details.map((detail, index) => (
            <Verbatim key={index}>{detail}</Verbatim>
          ))}
          {children}
        </Stack>
      )}
    </Alert>
  );
}

export function Empty({ children }: { children: ReactNode }) {
  return (
    <Text c="dimmed" size="sm" ta="center" py="xl" component="div">
      {children}
    </Text>
  );
}

export function Loading() {
  const { t } = useTranslation();
  return (
    <Stack gap="xs" role="status" aria-label={t('common.loading')}>
      <Skeleton height={20} width="45%" />
      <Skeleton height={20} />
      <Skeleton height={20} width="80%" />
    </Stack>
  );
}

/** A query's data, or that it is loading, has failed or is an empty list. Data that has gone stale stays, under the failure. */
export function Loaded<Data>({
  query,
  empty,
  children,
}: {
  query: Query<Data>;
  empty?: ReactNode;
  children(data: Data): ReactNode;
}) {
  const { t } = useTranslation();
  const { data, error } = query;
  if (data === undefined && !error) return <Loading />;
  return (
    <>
      <Problem error={error} quiet>
        {!(error instanceof ApiError && error.code === 'not_found') && (
          <Button variant="default" size="xs" onClick={() => query.refetch()}>
            {t('common.retry')}
          </Button>
        )}
      </Problem>
      {data !== undefined &&
        (empty && Array.isArray(data) && data.length === 0 ? <Empty>{empty}</Empty> : children(data))}
    </>
  );
}
