import { Alert, Anchor, Stack } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';

interface Props {
  title: string;
  /** Where to deal with it. */
  link?: { to: string; label: string };
  children?: ReactNode;
}

export function Warning({ title, link, children }: Props) {
  return (
    <Alert color="orange" icon={<TriangleAlert size={18} />} title={title}>
      {(children || link) && (
        <Stack gap="xs" align="start">
          {children}
          {link && (
            <Anchor component={Link} to={link.to} inherit underline="always">
              {link.label}
            </Anchor>
          )}
        </Stack>
      )}
    </Alert>
  );
}
