// One suite for all vendors and clouds: real SDK, strict server, real app, and a screen that every model sees scaled.
import sharp from 'sharp';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import type { EarlierRun } from '../../agent/earlier.ts';
import { chooseModel } from '../../agent/models.ts';
import { Run, type RunOptions } from '../../agent/run.ts';
import type { Point, Size } from '../../base/geometry.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { cloudServers } from '../providers/clouds.ts';
import {
  chatServers,
  protocolOf,
  type ScriptedCall,
  type ScriptedReply,
  type Seen,
  type ServerName,
  startModelServer,
  vendors,
} from '../providers/index.ts';
import { asksForSummary } from '../providers/long-run.ts';
import { tempFolder } from '../support/files.ts';
import { act, Probe } from '../support/probe.ts';
import { clickTarget, colours, done, find, type Move, runScript, traceIn, typing } from './scripted.ts';

let computer: LocalComputer;
let probe: Probe;

beforeAll(async () => {
  computer = await LocalComputer.launch({ size: '2560x1440' });
  probe = await Probe.open(computer);
});
afterAll(() => computer?.close());
beforeEach(async () => {
  if (probe.text()) await act(computer, { type: 'key', keys: 'ctrl+a' }, { type: 'key', keys: 'BackSpace' });
  probe.forget();
});

const run = (vendor: ServerName, moves: Move[], options?: Partial<RunOptions>) =>
  runScript(computer, vendor, moves, options);
const raw = (name: string, input?: Record<string, unknown>): ScriptedCall => ({ type: 'raw', name, input });
const type = (text: string): ScriptedCall => ({ type: 'type', text });
const hit = { button: 1, count: 1, onTarget: true };

describe.each([...vendors, ...chatServers, ...cloudServers])('%s', (vendor) => {
  // A cloud carries these like any other call, and the two chat servers share an adapter.
  const ofCalls = { tags: protocolOf(vendor) === vendor && vendor !== 'chat-pixels' ? [] : ['wide'] };

  it('finds the target in a scaled screenshot, works the app, and answers', async () => {
    const { result, seen } = await run(vendor, [
      (target) => ({ calls: [{ type: 'click', ...target }, type('wrong'), { type: 'key', keys: 'ctrl+a' }] }),
      typing('Zoë 你好'),
      { text: 'It is written.' },
    ]);
    expect(result).toMatchObject({ status: 'done', answer: 'It is written.', turns: 3, actions: 4 });
    const presses = probe.events('press');
    expect(presses).toMatchObject([hit]);
    // The target is 24 px square, from (2080, 900).
    expect(Math.hypot(presses[0].x - 2092, presses[0].y - 912)).toBeLessThan(4);
    expect(probe.text()).toBe('Zoë 你好');
    expect(seen[0]?.picture.width).toBeLessThan(2560);
    expect(new Set(seen.map(({ picture }) => picture.png.toString('base64'))).size).toBe(3);
  });

  it('uses the other buttons, the wheel, and drag and drop', ofCalls, async () => {
    const pointer: Move = async (target, { picture }) => ({
      calls: [
        { type: 'click', button: 'right', ...target },
        { type: 'click', button: 'middle', ...target },
        { type: 'double_click', ...target },
        { type: 'scroll', direction: 'down', notches: 2, ...target },
        { type: 'scroll', direction: 'left', notches: 1, ...target },
        { type: 'drag', from: await find(picture, colours.source), to: await find(picture, colours.zone) },
      ],
    });
    expect((await run(vendor, [pointer, done])).result.status).toBe('done');
    expect(probe.events('press')).toMatchObject([
      { ...hit, button: 3 },
      { ...hit, button: 2 },
      hit,
      hit,
      { ...hit, count: 2 },
    ]);
    expect(probe.events('scroll').map(({ way }) => way)).toEqual(['down', 'down', 'left']);
    await expect.poll(() => probe.events('drop')).toMatchObject([{ text: 'parcel' }]);
  });

  it('holds a modifier for a click, and no longer', ofCalls, async () => {
    const shiftClick = ({ x, y }: Point, { width, height }: Size): ScriptedCall[] =>
      ({
        'chat-pixels': [raw('left_click', { coordinate: [x, y], keys: ['shift'] })],
        'chat-grid': [raw('left_click', { coordinate: [(x * 1000) / width, (y * 1000) / height], keys: ['shift'] })],
        anthropic: [raw('left_click', { coordinate: [x, y], text: 'shift' })],
        openai: [raw('click', { x, y, button: 'left', keys: ['SHIFT'] })],
        gemini: [
          raw('key_down', { key: 'Shift_L' }),
          { type: 'click', x, y } as const,
          raw('key_up', { key: 'Shift_L' }),
        ],
      })[protocolOf(vendor)];
    await run(vendor, [
      (target, { picture }) => ({ calls: [...shiftClick(target, picture), { type: 'key', keys: 'a' }] }),
      done,
    ]);
    expect(probe.events('press')).toMatchObject([{ ...hit, held: ['shift'] }]);
    expect(probe.text()).toBe('a');
  });

  it.each<[string, ScriptedCall]>([
    ['off the screen', { type: 'click', x: 2300, y: 10 }],
    ['nosuchkey', { type: 'key', keys: 'nosuchkey' }],
  ])(
    'stops a turn at the first error (%s), and says what ran, failed and was skipped',
    ofCalls,
    async (reason, bad) => {
      const turn = { calls: [type('a'), bad, type('b')], separate: true };
      const { result, seen } = await run(vendor, [turn, typing('c'), done]);
      expect(result.status).toBe('done');
      expect(probe.text()).toBe('ac');
      expect(probe.events('press')).toEqual([]);
      expect(seen[1]?.results.map(({ status }) => status)).toEqual(['ok', 'failed', 'skipped']);
      expect(seen[1]?.results[1]?.text.toLowerCase()).toContain(reason);
      expect(seen[1]?.picture.png.equals(seen[0]?.picture.png ?? Buffer.alloc(0))).toBe(false);
    },
  );

  it('does not act on a cut-off reply', ofCalls, async () => {
    const cutOff: Move = (target) => ({ calls: [type('lost'), { type: 'click', ...target }], stop: 'cut_off' });
    const { result } = await run(vendor, [cutOff, typing('kept'), done]);
    expect(result).toMatchObject({ status: 'done', turns: 3, actions: 1 });
    expect(probe.text()).toBe('kept');
    expect(probe.events('press')).toEqual([]);
  });

  it('repeats no action when it tries a request again', async () => {
    const { result, trace } = await run(vendor, [
      typing('a'),
      { error: { status: 429, retryAfterSeconds: 0 } },
      typing('b'),
      { ...typing('c'), fault: 'broken' },
      { error: { status: 503, retryAfterSeconds: 0 } },
      typing('c'),
      done,
    ]);
    expect(probe.text()).toBe('abc');
    expect(result).toMatchObject({ status: 'done', turns: 4, actions: 3 });
    expect(trace.all('notice').filter(({ message }) => message.includes('Trying again'))).toHaveLength(3);
  });

  it.each<[string, ScriptedReply]>([
    ['gives up', { calls: [{ type: 'function', name: 'give_up', input: { reason: 'No way.' } }, type('late')] }],
    ['refuses', { stop: 'refusal', text: 'No way.', calls: [type('late')] }],
  ])('fails when the model %s', ofCalls, async (_name, reply) => {
    const { result } = await run(vendor, [reply]);
    expect(result).toMatchObject({ status: 'failed', answer: null, reason: expect.stringContaining('No way.') });
    expect(probe.keys()).toEqual([]);
  });
});

describe.each(['anthropic', 'openai', 'gemini', 'chat-grid', ...cloudServers] as const)(
  'a long history on %s',
  (vendor) => {
    // Only Bedrock carries a compaction in a form of its own.
    const tags = protocolOf(vendor) === vendor || vendor === 'bedrock' ? [] : ['wide'];

    it("is shrunk at a price, and the task and a person's message outlive it, also into a follow-up", {
      tags,
    }, async () => {
      let [letters, shrinks] = [0, 0];
      let [current, goal]: [Run | undefined, number] = [undefined, 6];
      const script = async ({ turn, text, compaction }: Seen): Promise<ScriptedReply> => {
        if (turn === 1) await current?.people.tell('Use account 4711.');
        if (compaction || asksForSummary(text)) shrinks++;
        if (asksForSummary(text) || (compaction && protocolOf(vendor) === 'anthropic'))
          return { text: 'Nothing to note.' };
        return turn === 1 || letters < goal ? typing(turn === 1 ? 'dropped' : 'abcdefghijkl'.charAt(letters++)) : done;
      };
      await using server = await startModelServer(vendor, script);
      const choice = chooseModel(server.model, server.env, server.options);
      const start = (task: string, follows?: EarlierRun) => {
        const out = tempFolder();
        current = new Run(computer, { task, ...choice, out, follows, historyBudget: { images: 5 } });
        return current.run().then((result) => ({ result, out, conversation: current?.conversation }));
      };
      const { result, out, conversation } = await start('Type the alphabet.');
      expect(result).toMatchObject({ status: 'done', turns: 8, usage: { outputTokens: 100 * server.requests.length } });
      expect(
        traceIn(out)
          .all('notice')
          .map(({ message }) => message),
      ).toContainEqual(expect.stringMatching(/a history of/));

      [goal, shrinks] = [12, 0];
      await start('Go on to l.', { id: 'earlier', said: ['Unused.'], record: ['Unused.'], conversation });
      expect(shrinks).toBeGreaterThan(0);
      expect(probe.text()).toBe('abcdefghijkl');
      expect(server.requests.at(-1)?.seen?.context).toMatch(/Type the alphabet\..*Use account 4711\..*Go on to l\./s);
      expect(server.violations).toEqual([]);
    });
  },
);

// Anthropic has no such check.
describe.each(['openai', 'gemini'] as const)('a safety check from %s', (vendor) => {
  const risky: Move = (target) => ({
    calls: [type('a'), { type: 'click', ...target, confirm: 'It pays.' }, type('b')],
  });

  it('is put to a person before the action, and acknowledged once they agree', async () => {
    const asked: unknown[] = [];
    const { result, seen, trace } = await run(vendor, [risky, done], {
      alsoAsk: async ({ reason, actions }) => {
        asked.push({ reason, first: actions[0]?.type, text: probe.text(), presses: probe.events('press') });
        return { decision: 'approved' };
      },
    });
    expect(asked).toEqual([{ reason: 'It pays.', first: 'click', text: 'a', presses: [] }]);
    expect(result.status).toBe('done');
    expect(probe.events('press')).toMatchObject([hit]);
    expect(probe.text()).toBe('ab');
    expect(seen[1]?.results[1]).toMatchObject({ status: 'ok', acknowledged: true });
    expect(trace.all('approval')).toMatchObject([{ decision: 'approved' }]);
  });

  it.each<[string, Partial<RunOptions>]>([
    ['denied', { alsoAsk: async () => ({ decision: 'denied' }) }],
    ['unanswered', { approvalTimeoutMs: 50 }],
  ])('blocks the run when it is %s', async (decision, options) => {
    const { result, trace } = await run(vendor, [risky], options);
    expect(result).toMatchObject({ status: 'blocked', reason: expect.stringContaining('It pays.') });
    expect(probe.events('press')).toEqual([]);
    expect(probe.text()).toBe('a');
    expect(trace.all('approval')).toMatchObject([{ decision }]);
  });

  it('shows the person all of a long text', async () => {
    const text = `${'Harmless. '.repeat(20)}And the rest.`;
    const { trace } = await run(vendor, [{ calls: [{ ...type(text), confirm: 'It sends.' }] }], {
      approvalTimeoutMs: 50,
    });
    expect(trace.all('approval')[0]?.summary).toContain(text);
  });
});

it('tells GPT which actions of one call ran', async () => {
  const { seen } = await run('openai', [{ calls: [type('a'), { type: 'click', x: 2300, y: 10 }, type('b')] }, done]);
  expect(probe.text()).toBe('a');
  expect(seen[1]?.text).toMatch(/Action 1 .* ran\nAction 2 .* failed: .*off the screen.*\nAction 3 .* was skipped/);
});

it("reports the cursor in Claude's own pixels, and zooms in on the screen's", async () => {
  let aimed = { x: 0, y: 0 };
  const look: Move = (target) => {
    aimed = target;
    const region = [target.x - 25, target.y - 25, target.x + 25, target.y + 25];
    return { calls: [{ type: 'move', ...target }, raw('cursor_position'), raw('zoom', { region })] };
  };
  const { seen, trace } = await run('anthropic', [look, clickTarget, done]);
  expect(seen[1]?.results[1]?.text).toBe(`X=${aimed.x},Y=${aimed.y}`);
  expect(trace.all('action.started')[2]?.summary).toMatch(/^zoom in on 6[45]x6[45]/);
  const zoom = seen[1]?.images[0];
  expect(zoom?.height).toBe(seen[0]?.picture.height);
  const middle = sharp(zoom?.png).extract({ left: 560, top: 560, width: 1, height: 1 });
  expect([...(await middle.removeAlpha().raw().toBuffer())]).toEqual(colours.target);
  expect(probe.events('press')).toMatchObject([hit]);
});
