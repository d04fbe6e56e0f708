import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import { startStandIn } from '@tokenward/stand-in';
import type { Browser, Page } from 'playwright-core';
import { Client } from '../support/client.js';
import { startPlatform } from '../support/platform.js';
import { World } from '../support/world.js';
import { faults, launch, newTab, sees, visit } from './browser.js';

export const world = new World();
export let browser: Browser;
/** The first owner's tab. */
export let page: Page;

/** A platform that nobody has set up yet. */
export function useInstallation() {
  beforeAll(async () => {
    world.standIn = await startStandIn();
    world.platform = await startPlatform(world.standIn.env);
    world.anyone = new Client(world.platform.url);
  }, 120_000);
  afterAll(() => world.close());
}

export function useBrowser() {
  beforeAll(async () => {
    browser = await launch(world);
    page = await newTab(browser, world);
  });
  afterAll(() => browser?.close());
  afterEach(() => expect(faults.splice(0)).toEqual([]));
}

export const WRITE = 'POST https://api.example.com/write';
export const RECORD = { type: 'A', name: 'app.example.com', content: '192.0.2.7' };
export const call = (action: string, ...calls: string[]) => world.agent.call(`writer/${action}`, { calls });
export const askToWrite = () =>
  world.agent.call('cloudflare/create-dns-record', {
    zone_id: world.standIn.cloudflare.zones[0]!.id,
    record: RECORD,
  });

export const dialog = () => page.getByRole('dialog');
export const card = () => page.getByRole('article');
export const row = (text: string) => page.getByRole('listitem').filter({ hasText: text });
export const open = ({ id }: { id: string }) => visit(page, `/operations/${id}`);
export const ends = (status: string) => sees(page.getByRole('status'), status);
