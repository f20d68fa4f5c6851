// A pause and a correction while each kind of question waits. The proxy is attached by hand, as the firewall needs the image.
import { rmSync } from 'node:fs';
import { execa } from 'execa';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { RunEnding } from '../../agent/ending.ts';
import type { RunRequest } from '../../agent/task.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { GuardProxy } from '../../desktop/network/proxy.ts';
import { Session } from '../../desktop/session.ts';
import { parseChecks } from '../../flow/expect-file.ts';
import { RemoteComputer } from '../../protocol/remote.ts';
import { Steering } from '../../protocol/steering.ts';
import { Runs } from '../../runs/runs.ts';
import { serve, type Service } from '../../server/app.ts';
import { listen } from '../../server/listen.ts';
import { Tokens } from '../../server/tokens.ts';
import { colours, done, find, traceIn } from '../agent/scripted.ts';
import { type ModelServer, type ScriptedReply, type Seen, startModelServer } from '../providers/index.ts';
import { tokens } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { Probe } from '../support/probe.ts';
import { startPages } from '../support/site.ts';

let computer: LocalComputer;
let remote: RemoteComputer;
let service: Service;
let site: Awaited<ReturnType<typeof startPages>>;
let proxy: GuardProxy;
let model: ModelServer;
let runs: Runs;
const probe = new Probe('probe-gtk.py', 'pay');
const turns: { seen: Seen; reply: (reply: ScriptedReply) => void }[] = [];

beforeAll(async () => {
  const session = await Session.start({ confirm: '^pay$' });
  proxy = await GuardProxy.start({ hold: ['POST localhost/pay'] });
  session.setUp.proxy = proxy;
  session.setUp.guards.hold = ['POST localhost/pay'];
  computer = await LocalComputer.on(session);
  const listener = await listen(0, '127.0.0.1');
  service = serve(listener, computer, new Tokens({ DESKHAND_TOKEN: tokens.driver }));
  remote = await RemoteComputer.connect(listener.url, tokens.driver);
  site = await startPages({ '/pay': 'paid' });
  model = await startModelServer('gemini', (seen) => new Promise((reply) => turns.push({ seen, reply })));
  for (const [name, value] of Object.entries(model.env)) vi.stubEnv(name, value);
  await computer.act({ actions: [{ type: 'open', command: probe.command }] });
});
afterAll(async () => {
  vi.unstubAllEnvs();
  site[Symbol.dispose]();
  await Promise.all([model.close(), remote.close()]);
  await computer.close();
  await service.close();
});
beforeEach(() => {
  probe.forget();
  site.visits.length = 0;
  turns.length = 0;
});
afterEach(async () => {
  await runs.cancel();
  expect(model.violations).toEqual([]);
});

const nextTurn = () => vi.waitUntil(() => turns.shift(), 30_000);
const question = () => vi.waitUntil(() => computer.approvals.list()[0], 30_000);
const told = ({ text, results }: Seen) => [text, ...results.map((result) => result.text)].join('\n');
const approve = async (note?: string) =>
  computer.approvals.answer((await question()).id, { decision: 'approved', note });
const rest = { type: 'type', text: 'rest' } as const;

async function start(on: LocalComputer | RemoteComputer, more: Partial<RunRequest> = {}) {
  runs = new Runs(on);
  const { id } = await runs.start({ task: 'Pay.', out: tempFolder(), ...more });
  return { id, ...(await nextTurn()) };
}

function pay() {
  const url = `${site.url.replace('127.0.0.1', 'localhost')}pay`;
  return execa('curl', ['-sS', '--noproxy', '', '-x', `http://127.0.0.1:${proxy.port}`, '-d', 'sum=12', url]);
}

/** Each makes a question wait, with more of the model's plan behind it, and gives how often its effect has happened. */
const kinds: Record<string, (turn: (typeof turns)[number]) => Promise<() => number>> = {
  async '--confirm'({ seen, reply }) {
    reply({ calls: [{ type: 'click', ...(await find(seen.picture, colours.target)) }, rest] });
    return () => probe.events('press').length;
  },
  async "a vendor's check"({ seen: { picture }, reply }) {
    reply({ calls: [{ type: 'click', x: picture.width - 50, y: picture.height - 50, confirm: 'It pays.' }, rest] });
    return () => probe.events('press').length;
  },
  async 'a held request'({ reply }) {
    void pay();
    await question();
    reply({ calls: [rest] });
    return () => site.visits.length;
  },
};

describe.each(Object.entries(kinds))('%s', (name, ask) => {
  test('a yes during a pause takes effect only when the run is resumed', async () => {
    const { id, ...turn } = await start(remote);
    const effects = await ask(turn);
    await question();
    await runs.setPaused(id, true);
    const held = vi.spyOn(Steering.prototype, 'untilResumed');
    await approve();
    await vi.waitUntil(() => held.mock.settledResults.some(({ type }) => type === 'incomplete'), 30_000);
    held.mockRestore();
    await computer.observe();
    expect([effects(), traceIn(runs.folderOf(id)).all('approval')]).toEqual([0, []]);
    await runs.setPaused(id, false);
    await nextTurn();
    await expect.poll(effects).toBeGreaterThan(0);
    expect(probe.keys().join('')).toBe('rest');
  });

  test.each(['waits', 'is approved but paused'])(
    'a message withdraws it while it %s, and the rest of the plan',
    async (state) => {
      const { id, ...turn } = await start(state === 'waits' ? remote : computer);
      const effects = await ask(turn);
      await question();
      if (state !== 'waits') await runs.setPaused(id, true).then(() => approve());
      await runs.tell(id, 'Not that one!');
      await runs.setPaused(id, false);
      const next = await nextTurn();
      expect(told(next.seen)).toMatch(/Not that one!.*a person stepped in/s);
      expect([effects(), probe.keys(), computer.approvals.list()]).toEqual([0, [], []]);
      expect(traceIn(runs.folderOf(id)).all('approval')).toMatchObject([{ decision: 'withdrawn' }]);
      if (name === 'a held request') return;
      // Once the model has read the message, it can ask again.
      await ask(next);
      await approve();
      await nextTurn();
      expect(effects()).toBeGreaterThan(0);
    },
  );

  test('a stop while it waits is recorded as that, with who did it', async () => {
    const { id, ...turn } = await start(remote);
    const effects = await ask(turn);
    const { summary } = await question();
    if (name === '--confirm') expect(summary).toBe('click the button "Pay"');
    await runs.cancel(id, new RunEnding('cancelled', 'Stopped by hand.'));
    expect(traceIn(runs.folderOf(id)).all('approval')).toMatchObject([
      { decision: 'stopped', cause: 'Stopped by hand.' },
    ]);
    const { result } = await runs.info(id);
    expect(result?.reason).toBe(`Stopped by hand. It was waiting for approval to ${summary}, which was not done.`);
    await expect.poll(() => computer.approvals.list()).toEqual([]);
    expect(effects()).toBe(0);
  });
});

test("a takeover while --confirm waits is recorded as that, and a request's end as the app's doing", async () => {
  const { id, ...turn } = await start(computer);
  const decisions = () =>
    traceIn(runs.folderOf(id))
      .all('approval')
      .map(({ decision }) => decision);
  const curl = pay();
  await question();
  curl.kill('SIGKILL');
  await curl.catch(() => undefined);
  await expect.poll(decisions).toEqual(['abandoned']);
  await kinds['--confirm']?.(turn);
  await question();
  await computer.control.take();
  onTestFinished(() => computer.control.handBack());
  await expect.poll(decisions).toEqual(['abandoned', 'taken_over']);
});

test('a request that was approved during a pause is not sent when the run is stopped', async () => {
  const { id } = await start(computer);
  const curl = pay();
  await question();
  await runs.setPaused(id, true);
  await approve();
  await runs.cancel(id);
  expect([(await curl).stdout, site.visits]).toEqual([expect.stringContaining('did not send'), []]);
});

test.each(['a message', 'an answer'])('%s ends a call for help, and what was planned behind it', async (how) => {
  const { id, reply } = await start(computer);
  reply({ calls: [{ type: 'function', name: 'ask_person', input: { reason: 'This account?' } }, rest] });
  await question();
  await (how === 'a message' ? runs.tell(id, 'No, the other.') : approve('No, the other.'));
  expect(told((await nextTurn()).seen)).toContain('No, the other.');
  expect([probe.keys(), computer.approvals.list()]).toEqual([[], []]);
});

test('a follow-up hears of a request that was sent, and that request satisfies its check', async () => {
  const { id } = await start(computer, { checks: parseChecks('- expect: { request: POST localhost/pay, count: 1 }') });
  await Promise.all([pay(), approve()]);
  await runs.cancel(id);
  const next = await runs.tell(id, 'Go on.');
  onTestFinished(() => rmSync(runs.folderOf(next), { recursive: true }));
  const { seen, reply } = await nextTurn();
  expect(seen.text).toMatch(/> The request POST \S+\/pay was sent/);
  reply(done);
  await expect.poll(async () => (await runs.info(next)).result).toMatchObject({ status: 'done', verified: true });
});
