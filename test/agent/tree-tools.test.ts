// Reading, acting on references, opening and waiting, as a model does them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { stepsOfRun } from '../../flow/record/from-run.ts';
import { expect as see } from '../../index.ts';
import { Desktop } from '../../library/desktop.ts';
import type { Seen } from '../providers/index.ts';
import { forms, noTreeApp } from '../support/forms.ts';
import { startPages } from '../support/site.ts';
import { call, replies, runReplies } from './calls.ts';

let computer: LocalComputer;
let desktop: Desktop;
beforeAll(async () => {
  computer = await LocalComputer.launch();
  computer.machine.secrets.declare('PIN', 'sesame-4711');
  desktop = await Desktop.on(computer, { timeout: 30_000 });
});
afterAll(() => computer.close());
beforeEach(() => desktop.reset());

const readTree = call('read_screen', { as: 'tree' });
const said = ({ results }: Seen) => results.map(({ text }) => text).join('\n');
const refIn = (tree: string, what: string) => tree.slice(tree.indexOf(`- ${what}`)).match(/ref=(e\d+)/)?.[1];
const actOn = (tree: string, what: string, action: string, text?: string) =>
  call('act_on', { ref: refIn(tree, what), action, text });

test.each(['anthropic', 'openai', 'gemini'] as const)(
  '%s fills a form in one turn, and it is recorded',
  async (vendor) => {
    await desktop.open(forms.gtk3);
    const { result, seen, out, trace } = await runReplies(computer, vendor, [
      replies(readTree),
      (now) => {
        const tree = said(now);
        return replies(
          actOn(tree, 'textbox "Supplier', 'fill', 'Zoë & Co'),
          actOn(tree, 'textbox "Password', 'fill', '${PIN}'),
          actOn(tree, 'checkbox "Active"', 'check'),
          actOn(tree, 'combobox', 'select', 'Japan'),
          actOn(tree, 'button "Save"', 'click'),
          call('wait_for_text', { text: 'saved' }),
        );
      },
    ]);
    expect(seen[2]?.results.map(({ status }) => status)).toEqual(Array(6).fill('ok'));
    expect(result).toMatchObject({ status: 'done', turns: 3 });
    await see(desktop.getByText(/^Saved Zoë & Co\|11\|true\|Japan$/i)).toBeVisible();
    expect(seen[2]?.picture.png.equals((await computer.observe()).picture.png)).toBe(true);
    expect(trace.all('tool.started').map(({ summary }) => summary)).toContain('click button "Save"');
    expect(readFileSync(join(out, 'report.html'), 'utf8')).toContain('click button &#34;Save&#34;');
    expect(JSON.stringify((await stepsOfRun(out, { goesOn: false })).steps)).toMatch(
      /fill.*Supplier.*Zoë & Co.*PIN.*Save/,
    );
  },
);

test('a reference that is unread, renamed or gone is an error, and nothing is clicked', async () => {
  using site = await startPages({
    '/': `<title>Rows</title><button onclick="b.textContent='Delete all';c.remove()">Shift</button>
      <button id=b onclick="fetch('/hit')">Keep</button><button id=c onclick="fetch('/hit')">Other</button>`,
  });
  let tree = '';
  const { seen } = await runReplies(computer, 'anthropic', [
    replies(call('open', { target: site.url }), call('wait_for_text', { text: 'Other' }), readTree),
    (now) => {
      tree = said(now);
      return replies(
        actOn(tree, 'button "Shift"', 'click'),
        call('wait_for_text', { text: 'Other', gone: true }),
        actOn(tree, 'button "Keep"', 'click'),
      );
    },
    () => replies(actOn(tree, 'button "Other"', 'click')),
    replies(call('act_on', { ref: 'e999999', action: 'click' })),
  ]);
  expect(seen.slice(2).map(({ results }) => results.at(-1))).toMatchObject([
    { status: 'failed', text: expect.stringContaining('was button "Keep", which is now button "Delete all"') },
    { status: 'failed', text: expect.stringContaining('was button "Other", which has gone') },
    { status: 'failed', text: expect.stringContaining('not in any tree that you have read') },
  ]);
  expect(site.visits).not.toContain('/hit');
});

test('a long text is read whole, in pages, and with no secret', async () => {
  const lines = Array.from({ length: 2000 }, (_, index) => `line ${index}`);
  await desktop.writeFile('~/files/long.txt', [...lines, 'pin sesame-4711'].join('\n'));
  const { seen } = await runReplies(computer, 'openai', [
    replies(call('open', { target: 'text editor', file: '~/files/long.txt' }), call('read_screen', { as: 'text' })),
    (now) =>
      replies(call('read_screen', { as: 'text', window: 'long.txt', from: Number(/from=(\d+)/.exec(said(now))?.[1]) })),
  ]);
  const text = seen.slice(1).map(said).join('\n');
  expect(text.match(/line \d+$/gm)).toEqual(lines);
  expect(text).toContain('pin ${PIN}');
});

test('an app with no tree is read by OCR', async () => {
  await desktop.open(noTreeApp);
  const { seen } = await runReplies(computer, 'anthropic', [replies(call('read_screen', { as: 'text' }))]);
  expect(seen[1]?.results[0]?.text).toMatch(/read by OCR[^]*Recipient/);
});

test('each mistake is explained, and opens nothing', async () => {
  const mistakes: [ReturnType<typeof call>, RegExp][] = [
    [call('open', { target: 'sh -c id' }), /No app is named "sh -c id". Choose from: .*Terminal/],
    [call('open', { target: 'terminal', file: '/bin/sh' }), /Terminal cannot be started with a file/],
    [call('open', { target: 'mousepad', file: '--help' }), /file: must start with/],
    [call('read_screen', { as: 'tree', window: 'Ledger' }), /no such window. Windows: none/],
    [call('act_on', { ref: 'e1', action: 'fill' }), /fill and select need text/],
    [
      call('wait_for_text', { text: 'Never', seconds: 0 }),
      /Expected the text "Never" to appear, but it was not on the screen/,
    ],
  ];
  const { seen } = await runReplies(
    computer,
    'anthropic',
    mistakes.map(([made]) => replies(made)),
  );
  expect(seen.slice(1).map(said)).toEqual(mistakes.map(([, words]) => expect.stringMatching(words)));
  expect(await desktop.windows()).toEqual([]);
});

test('a takeover ends a wait, and what was planned after it does not run', async () => {
  await desktop.open(forms.gtk3);
  const takeOver = async () => {
    await computer.control.take();
    await computer.control.handBack('I had a look.');
  };
  const { seen } = await runReplies(
    computer,
    'anthropic',
    [
      replies(readTree),
      (now) =>
        replies(call('wait_for_text', { text: 'Never', seconds: 300 }), actOn(said(now), 'button "Save"', 'click')),
    ],
    { onEvent: (event) => void (event.type === 'tool.started' && event.name === 'wait_for_text' && takeOver()) },
  );
  expect(seen[2]).toMatchObject({
    results: [{ status: 'failed' }, { text: expect.stringContaining('Not executed') }],
    text: expect.stringContaining('I had a look.'),
  });
  await see(desktop.getByText('Ready')).toBeVisible();
});

test('pixelsOnly removes the tools', async () => {
  const { seen } = await runReplies(computer, 'gemini', [], { pixelsOnly: true });
  expect(seen[0]?.functions).toEqual(['give_up', 'ask_person']);
});

test('a reference that was scrolled away is checked too', { tags: ['wide'] }, async () => {
  using site = await startPages({
    '/': `<title>List</title><button id=b onclick="fetch('/hit')">Subscribe</button>
      <button onclick="b.textContent='Unsubscribe';window.scrollTo(0,900)">Away</button><p style="height:1500px">`,
  });
  const { seen } = await runReplies(computer, 'anthropic', [
    replies(call('open', { target: site.url }), call('wait_for_text', { text: 'Away' }), readTree),
    (now) =>
      replies(
        actOn(said(now), 'button "Away"', 'click'),
        call('wait_for_text', { text: 'Away', gone: true }),
        actOn(said(now), 'button "Subscribe"', 'click'),
      ),
  ]);
  expect(seen.map(said).at(-1)).toContain('is now button "Unsubscribe"');
  expect(site.visits).not.toContain('/hit');
});
