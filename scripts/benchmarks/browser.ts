// The browser route beside Playwright, on the same Chromium and pages, and beside a model that has only pixels.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { chromium, type Page } from 'playwright-core';
import { chooseModel } from '../../agent/models.ts';
import { Run, type RunOptions } from '../../agent/run.ts';
import { centreOf } from '../../base/geometry.ts';
import { poll } from '../../base/poll.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { Desktop } from '../../library/desktop.ts';
import { type ScriptedCall, type Seen, startModelServer } from '../../test/providers/index.ts';
import { orderForm, startPortal } from '../../test/support/portal.ts';
import type { RunResult, TraceEvent } from '../../trace/events.ts';
import { comparison, figure, type Row, timeMs } from './figures.ts';

type Turn = (seen: Seen) => ScriptedCall[] | Promise<ScriptedCall[]>;
/** `turnsMs` run from each reply to the next request. */
type Played = { result: RunResult; turnsMs: number[]; events: TraceEvent[] };

const typed = {
  Customer: 'Zoë & Co',
  Street: '1 Quay Road',
  City: 'Oslo',
  Email: 'post@example.com',
  Reference: 'R-1042',
  Quantity: '12',
  Note: 'Ring twice',
};
const stored = {
  ...Object.fromEntries(Object.entries(typed).map(([label, value]) => [label.toLowerCase(), value])),
  country: 'pe',
  urgent: 'on',
  pay: 'card',
};
const invoice = (_: unknown, at: number): string =>
  `<tr><td><input type=checkbox aria-label=Pick><td>INV-${1000 + at}<td>Firm ${at % 17}<td>${at * 13}.50<td><a href=/i/${at}>Open</a>`;
const pages = {
  '/form': orderForm,
  '/table': `<title>Invoices</title><table><tr><th><th>Invoice<th>Firm<th>Total<th>${Array.from({ length: 300 }, invoice).join('')}</table>`,
};

const member = (name: string, input: Record<string, unknown> = {}): ScriptedCall => ({
  type: 'raw',
  toolset: 'browser',
  name,
  input,
});

async function play(computer: LocalComputer, turns: Turn[], options: Partial<RunOptions>): Promise<Played> {
  const [turnsMs, events]: [number[], TraceEvent[]] = [[], []];
  let repliedAt = 0;
  await using server = await startModelServer(
    'anthropic',
    async (seen) => {
      const failed = seen.results.find(({ status }) => status !== 'ok');
      if (failed) throw new Error(failed.text);
      const calls = await turns[seen.turn - 1]?.(seen);
      return calls ? { calls } : { text: 'Done.' };
    },
    { measured: true },
  );
  const out = mkdtempSync(join(tmpdir(), 'deskhand-bench-'));
  const onEvent = (event: TraceEvent): void => {
    events.push(event);
    if (event.type === 'turn') repliedAt = performance.now();
    if (event.type === 'turn.started' && repliedAt) turnsMs.push(performance.now() - repliedAt);
  };
  const task = 'Enter the order.';
  const result = await new Run(computer, {
    task,
    ...chooseModel(server.model, server.env),
    out,
    onEvent,
    ...options,
  }).run();
  rmSync(out, { recursive: true });
  if (result.status !== 'done') throw new Error(`${result.reason} ${server.violations.join()}`);
  return { result, turnsMs, events };
}

const byRefs: Turn[] = [
  () => [member('read_page', { filter: 'interactive' })],
  ({ results }) => {
    const text = results[0]?.text ?? '';
    const on = (name: string) => ({
      target: { type: 'ref', ref: new RegExp(`"${name}" \\[(ref_\\d+)`).exec(text)?.[1] },
    });
    const values = Object.entries({ ...typed, Country: 'Peru', Urgent: true, Card: true });
    return [
      ...values.map(([name, value]) => member('form_input', { ...on(name), value })),
      member('left_click', on('Place order')),
    ];
  },
];

/** What a model that never misses would send, with one list for each field. */
async function byPixels(desktop: Desktop): Promise<ScriptedCall[][]> {
  const click = async (role: string, name: string): Promise<ScriptedCall> => ({
    type: 'click',
    ...centreOf(await desktop.getByRole(role, { name }).boundingBox()),
  });
  const fields: ScriptedCall[][] = [];
  for (const [name, text] of Object.entries(typed))
    fields.push([
      await click(name === 'Quantity' ? 'spinbutton' : 'textbox', name),
      { type: 'key', keys: 'ctrl+a' },
      { type: 'type', text },
    ]);
  fields.push([await click('combobox', 'Country'), { type: 'type', text: 'Peru\n' }]);
  for (const [role, name] of [
    ['checkbox', 'Urgent'],
    ['radio', 'Card'],
    ['button', 'Place order'],
  ] as const)
    fields.push([await click(role, name)]);
  return fields;
}

async function byPlaywright(page: Page): Promise<void> {
  for (const [name, value] of Object.entries(typed)) await page.getByLabel(name).fill(value);
  await page.getByLabel('Country').selectOption('Peru');
  for (const name of ['Urgent', 'Card']) await page.getByLabel(name).check();
  await page.getByRole('button', { name: 'Place order' }).click();
}

export async function* browser(): AsyncGenerator<Row> {
  using portal = await startPortal(pages);
  const computer = await LocalComputer.launch();
  await using _closed = { [Symbol.asyncDispose]: () => computer.close() };
  const desktop = await Desktop.on(computer);
  const open = (path: string): Promise<void> =>
    desktop.act({ type: 'goto', url: portal.url + path }, { type: 'wait', ms: 700 });
  await open('/form');
  const own = await chromium.connectOverCDP(await computer.machine.browser.current.pipe.attach(), { noDefaults: true });
  const page = own.contexts()[0]?.pages()[0] as Page;

  for (const [path, name] of [
    ['/form', 'a form'],
    ['/table', '300 rows'],
  ] as const) {
    await open(path);
    const theirs: number[] = [];
    const read: Turn = async () => {
      theirs.push(await timeMs(() => page.ariaSnapshot({ mode: 'ai' })));
      return [member('read_page', { filter: 'all', depth: 15 + theirs.length })];
    };
    const { events } = await play(computer, Array<Turn>(20).fill(read), {
      route: 'browser',
      historyBudget: { tokens: 900_000 },
    });
    const ours = events.flatMap((event) => (event.type === 'tool.ended' ? [event.durationMs] : []));
    yield comparison(`read_page of ${name}, against Playwright's snapshot`, ours, theirs, 0.667);
  }

  const entered = async <Result>(work: () => Promise<Result>): Promise<Result> => {
    await open('/form');
    portal.posts.length = 0;
    const result = await work();
    await poll(() => portal.posts.length > 0, { timeoutMs: 5000 });
    if (!isDeepStrictEqual(portal.posts, [stored])) throw new Error(`The portal got ${JSON.stringify(portal.posts)}.`);
    return result;
  };
  const [runs, theirs]: [Played[], number[]] = [[], []];
  for (let round = 0; round < 5; round++) {
    theirs.push(await entered(() => timeMs(() => byPlaywright(page))));
    runs.push(await entered(() => play(computer, byRefs, { route: 'browser' })));
  }
  yield comparison(
    'A form of ten fields, against Playwright',
    runs.map(({ turnsMs }) => turnsMs[1] ?? Number.NaN),
    theirs,
    0.333,
  );

  await open('/form');
  const fields = await byPixels(desktop);
  const onPixels = (turns: ScriptedCall[][]): Promise<Played> =>
    entered(() =>
      play(
        computer,
        turns.map((calls) => () => calls),
        { pixelsOnly: true },
      ),
    );
  const ways = {
    'browser route': runs[0] as Played,
    'pixels, a field a turn': await onPixels(fields),
    'pixels, all fields at once': await onPixels([fields.slice(0, -1).flat(), ...fields.slice(-1)]),
  };
  for (const [way, { result }] of Object.entries(ways)) {
    const { inputTokens, cacheReadTokens, cacheWriteTokens } = result.usage;
    yield figure(`That form, ${way}: turns`, result.turns, '');
    yield figure(`That form, ${way}: input`, inputTokens + cacheReadTokens + cacheWriteTokens, 'tokens');
    yield figure(`That form, ${way}: not from cache`, inputTokens + cacheWriteTokens, 'tokens');
  }
}
