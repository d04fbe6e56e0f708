import { ActionIcon, Group, Menu, useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { Check, Languages, Moon, Sun } from 'lucide-react';
import { useTranslation } from 'react-i18next';
import { readAgain } from '../api/queries';
import { chooseLanguage, LANGUAGES } from '../i18n';

export function Preferences() {
  const { t, i18n } = useTranslation();
  // Mantine would add a <style> element to suspend transitions.
  const { setColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const dark = useComputedColorScheme() === 'dark';
  // The server translates Assistants' wording, so that is read again too.
  const choose = (language: string) => void chooseLanguage(language).then(readAgain);
  return (
    <Group gap={4} wrap="nowrap">
      <Menu position="bottom-end" withInitialFocusPlaceholder={false}>
        <Menu.Target>
          <ActionIcon variant="subtle" color="gray" size="lg" aria-label={t('shell.language')}>
            <Languages size={18} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown maw={240}>
          {Object.entries(LANGUAGES).map(([code, name]) => (
            <Menu.Item
              key={code}
              lang={code}
              onClick={() => choose(code)}
              rightSection={code === i18n.language && <Check size={14} />}
            >
              {name}
            </Menu.Item>
          ))}
          <Menu.Label>{t('shell.machineTranslated')}</Menu.Label>
        </Menu.Dropdown>
      </Menu>
      <ActionIcon
        variant="subtle"
        color="gray"
        size="lg"
        aria-label={t(dark ? 'shell.light' : 'shell.dark')}
        onClick={() => setColorScheme(dark ? 'light' : 'dark')}
      >
        {dark ? <Sun size={18} /> : <Moon size={18} />}
      </ActionIcon>
    </Group>
  );
}
