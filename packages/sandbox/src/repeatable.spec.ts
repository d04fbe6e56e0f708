import { expect, test } from '@jest/globals';
import {
  describeConfined,
  pythonAction,
  resultOf,
  run,
  typescriptAction,
  useSandbox,
} from '../test/harness.js';
import type { Program } from './index.js';

const sandbox = useSandbox();
const NOW = Date.parse('2020-02-03T04:05:06.007Z');

async function expectRepeatable(program: Program) {
  const attempt = async (seed: string) =>
    resultOf(await run(program, { invocation: { format: 2, repeatable: { seed, now: NOW } } }));
  const [first, again, other] = [await attempt('aa'), await attempt('aa'), await attempt('bb')];
  expect(again).toEqual(first);
  expect((first.random as string[]).filter((value) => (other.random as string[]).includes(value))).toEqual(
    [],
  );
  return first;
}

test("TypeScript's time and chance come from Team, and only for that attempt", async () => {
  const body = `
    const random = [Math.random(), crypto.randomUUID(), crypto.getRandomValues(new Uint32Array(2)).join()].map(String);
    const time = [Date.now(), new Date().toISOString(), performance.now()];
    await new Promise((resolve) => setTimeout(resolve, 20));
    return { random, time, later: Date.now() };`;
  expect(await expectRepeatable(await sandbox.load(typescriptAction(body), 'typescript'))).toMatchObject({
    time: [NOW, '2020-02-03T04:05:06.007Z', 0],
    later: NOW + 20,
  });

  const plain = await sandbox.load(
    typescriptAction('return { random: [String(Math.random())], now: Date.now() };'),
    'typescript',
  );
  await expectRepeatable(plain);
  const [one, two] = [resultOf(await run(plain)), resultOf(await run(plain))];
  expect([one.now, one.random]).toEqual([
    expect.closeTo(Date.now(), -5),
    expect.not.arrayContaining(two.random as string[]),
  ]);
});

describeConfined('Python', () => {
  const another = useSandbox({ spares: 0 });

  test('has its time and chance from Team, and its sets and tasks in one order', async () => {
    const top =
      'import asyncio, datetime, email.utils, random, secrets, uuid\nfrom datetime import datetime as moment';
    const body = `
      chance = [random.random(), random.Random().random(), random.SystemRandom().random(), os.urandom(8), secrets.token_hex(), uuid.uuid4(), uuid.uuid1(), email.utils.make_msgid(domain="a")]
      now = [time.time(), moment.now(datetime.UTC).isoformat(), moment.now().year, moment.utcnow().year, str(datetime.date.today()), time.strftime("%Y"), time.gmtime().tm_year, time.monotonic()]
      time.sleep(0.01)
      await asyncio.sleep(0.02)
      began = []
      async def begin(n):
          began.append(n)
      for done in asyncio.as_completed([begin(n) for n in range(9)]):
          await done
      threaded = await asyncio.wait_for(asyncio.to_thread(time.sleep, 0), 5)
      return {"random": list(map(str, chance)), "time": now, "later": time.time_ns() // 10**6, "began": began, "set": list({"a", "b", "c", "d"}), "own": type(moment.now()) is moment}`;
    const result = await expectRepeatable(await sandbox.load(pythonAction(body, { top }), 'python'));
    expect(result).toMatchObject({
      time: [NOW / 1000, '2020-02-03T04:05:06.007000+00:00', 2020, 2020, '2020-02-03', '2020', 2020, 0],
      later: expect.closeTo(NOW + 30, -0.7),
      began: [0, 1, 2, 3, 4, 5, 6, 7, 8],
      own: true,
    });
    expect(
      resultOf(
        await run(await another.load(pythonAction('return {"set": list({"a", "b", "c", "d"})}'), 'python')),
      ).set,
    ).toEqual(result.set);
  });
});
