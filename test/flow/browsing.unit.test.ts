import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addressOf } from '../../flow/address.ts';
import { loadFlow } from '../../flow/load.ts';
import { unmetNeed } from '../../flow/needs.ts';
import { parseFlow } from '../../flow/parse.ts';
import { draftOf } from '../../flow/record/draft.ts';
import { stepForTool } from '../../flow/record/programs.ts';
import { Recorder } from '../../flow/record/recorder.ts';
import { problemsOf } from '../../flow/source.ts';
import type { Desktop } from '../../library/desktop.ts';
import type { Action } from '../../protocol/actions.ts';
import type { BrowserFacts, ControlFacts, InputContext } from '../../protocol/context.ts';
import { project } from './project.ts';

test.each([
  ['shop.example/o/${v}?q=${v}', 'a/b?c#d&é', 'https://shop.example/o/a%2Fb%3Fc%23d%26%C3%A9?q=a%2Fb%3Fc%23d%26%C3%A9'],
  ['${v}/orders', 'http://127.0.0.1:81', 'http://127.0.0.1:81/orders'],
  ['http://127.0.0.1:${v}/', '81', 'http://127.0.0.1:81/'],
  ['shop.example/?q=${v}', '', 'https://shop.example/?q='],
  ['https://${v}.shop.example/', 'other.example/', /host's name/],
  ['shop.example/o/${v}/delete', '..', /path/],
  ['shop.example/o/${v}', '', /path/],
  ['${v}', 'file:///etc/passwd', /only http and https/],
])('%s with %j', (template, value, wanted) => {
  const address = () => addressOf(template, new Map([['v', value]]));
  if (typeof wanted === 'string') expect(address()).toBe(wanted);
  else expect(address).toThrow(wanted);
});

test.each([
  ['goto: file:///etc/passwd', /only http and https/],
  ['goto: "file:///${v}"', /only http and https/],
  ['goto: /orders', /not a web address/],
  ['tab: switch', /needs the title/],
  ['upload: { files: a.txt }', /either label or css/],
  ['click: { css: a, by: pixels }', /Pixels do not show/],
])('%s is refused when the flow is checked', async (step, fault) => {
  const file = join(project({ 'a.yaml': `vars: { v: x }\nsteps:\n  - ${step}` }), 'a.yaml');
  expect(await loadFlow(file).then(() => [], problemsOf)).toEqual([expect.stringMatching(fault)]);
});

test('a flow says that it lacks Chromium, and only if it needs it', async () => {
  const desktop = { query: async () => ({ hasChromium: false }) } as unknown as Desktop;
  const need = (step: string) => unmetNeed(parseFlow(`steps: [{ ${step} }]`, 'a.yaml'), desktop);
  await expect(need('goto: reload')).rejects.toThrow('APPS=chromium');
  await expect(need('if: { text: a, within: { css: b } }, then: [{ key: a }]')).rejects.toThrow('APPS=chromium');
  expect(await need('run: { command: [a], env: { css: b } }')).toBeUndefined();
});

const at = (url: string, browser: Partial<BrowserFacts> = {}, more: Partial<InputContext> = {}): InputContext => ({
  windows: [{ id: 1, title: 'Chromium', isDialog: false, active: true, command: ['chromium'] }],
  points: [],
  browser: { window: 1, tabs: [{ id: 'tab_1', title: 'Shop', url, active: true }], downloads: [], ...browser },
  ...more,
});

function linesOf(inputs: [Action, InputContext][], last: InputContext, vars?: Record<string, string>) {
  const recorder = new Recorder();
  for (const [action, context] of inputs) recorder.add(action, context);
  recorder.see(last);
  const name = 'Work on an order at https://shop.example/v2';
  const { before, steps } = draftOf({ name, vars, steps: recorder.steps() }, { imageFolder: 'images' });
  return [...before, ...steps].map(({ step }) => step);
}

test.each([
  ['/v2/orders/A-17?who=Zo%C3%AB+Co', '/v2/orders/${order}?who=${customer}', undefined],
  ['/v2/A-17.pdf?who=Zo%C3%AB%20Co', '/v2/${order}.pdf?who=${customer}', undefined],
  ['/v2/A-17/Zo%C3%AB%20Co/8841', '/v2/${order}/${customer}/8841', /goes to "8841"/],
  ['/v2/A-17/zoë-ltd', '/v2/${order}/zoë-ltd', /goes to "zoë-ltd"/],
])('the address %s is recorded with its variables', (path, written, doubt) => {
  const url = `https://shop.example${path}`;
  const [line] = linesOf([[{ type: 'goto', url }, at('about:blank')]], at(url), { order: 'A-17', customer: 'Zoë Co' });
  expect(line).toEqual({ goto: `https://shop.example${written}`, doubt: doubt && expect.stringMatching(doubt) });
});

test("a browser that was open, and a person's work in its toolbar, become goto and tab", () => {
  const bar: ControlFacts = { window: 1, ref: 'e1', role: 'textbox', editable: true, inToolbar: true, target: {} };
  const link: ControlFacts = { window: 1, ref: 'e2', role: 'link', target: { role: 'link', name: 'Help' } };
  const [home, list] = ['https://shop.example/', 'https://shop.example/list'];
  const tabs = [
    { id: 'tab_1', title: 'Shop', url: list, active: false },
    { id: 'tab_2', title: 'New Tab', url: '', active: true },
  ];
  const click: Action = { type: 'click', x: 1, y: 1 };
  expect(
    linesOf(
      [
        [click, at(home, {}, { points: [link] })],
        [click, at(home, {}, { points: [bar] })],
        [{ type: 'type', text: 'shop.ex' }, at(home, {}, { focus: bar })],
        [{ type: 'key', keys: 'Enter' }, at(home, {}, { focus: bar })],
        [{ type: 'key', keys: 'ctrl+t' }, at(list)],
      ],
      at('', { tabs }),
    ),
  ).toEqual([{ goto: home }, { click: link.target }, { goto: list }, { tab: 'new' }]);
});

test('a replay stops where the model ran JavaScript, or went by a place in a page that it had scrolled', () => {
  expect(stepForTool('browser_javascript_exec', { text: 'pay()' }, true)?.args).toMatch(/^Review: .*pay\(\)/);
  const third: ControlFacts = {
    window: 1,
    role: 'link',
    target: { role: 'link', nth: 2 },
    fragile: 'it goes by position',
  };
  const url = 'https://shop.example/';
  const lines = linesOf(
    [
      [{ type: 'scroll_to', element: { ref: 'ref_9' } }, at(url)],
      [{ type: 'click', x: 1, y: 1 }, at(url, { wasScrolled: true }, { points: [third] })],
    ],
    at(url),
  );
  expect(lines.map((line) => Object.keys(line)[0])).toEqual(['goto', 'ask', 'click']);
});
