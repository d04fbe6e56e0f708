import { randomBytes } from 'node:crypto';
import { untilStopped } from '@tokenward/service';
import { startStandIn } from '@tokenward/stand-in';
import { startPlatform } from './platform.js';
import { say } from './say.js';
import { tour } from './tour.js';
import { askForRecords } from './write.js';

export async function demo({ keep }: { keep?: boolean }): Promise<void> {
  const stopped = untilStopped();
  const owner = { email: 'owner@example.com', password: randomBytes(12).toString('base64url') };

  say.step('Start the Controller, Team and the OAuth broker');
  say.note('"Cloudflare" here is a local stand-in. Nothing leaves this machine, and nothing is kept.');
  const standIn = await startStandIn();
  try {
    const platform = await startPlatform({
      ...standIn.env,
      TOKENWARD_OWNER_EMAIL: owner.email,
      TOKENWARD_OWNER_PASSWORD: owner.password,
    });
    try {
      say.note(`Up at ${platform.url}`);
      const scene = await tour(platform.url, owner, standIn);
      if (!keep) return;
      say.step('One more request, left for you to answer');
      const { request } = await askForRecords(scene, 'blog.example.com');
      say.note(request.url);
      say.step('Still up; stop it with Ctrl-C');
      say.note(`Console:  ${platform.url}`, `Email:    ${owner.email}`, `Password: ${owner.password}`);
      await stopped;
    } finally {
      await platform.close();
    }
  } finally {
    await standIn.close();
  }
}
