// What each vendor is told of the browser, through the real SDKs and the strict servers, with no desktop.
import { expect, it } from 'vitest';
import { History } from '../../agent/history/history.ts';
import { Memory, summaryRequest } from '../../agent/history/memory.ts';
import { budgetFor } from '../../agent/history/size.ts';
import { chooseModel, type ProviderName } from '../../agent/models.ts';
import { systemPromptFor } from '../../agent/prompt.ts';
import type { Call, Outcome } from '../../agent/provider.ts';
import { openConversation } from '../../agent/providers/index.ts';
import { emptyReply } from '../../agent/providers/replies.ts';
import { StuckWatch } from '../../agent/stuck.ts';
import { toolsFor } from '../../agent/tools/index.ts';
import type { BrowserChange, TabInfo } from '../../protocol/browser.ts';
import type { Observation } from '../../protocol/computer.ts';
import { type ScriptedCall, type ScriptedReply, startModelServer } from '../providers/index.ts';
import { after, before, click, done, failed, never, ok, skipped, start } from './conversation.ts';

const specs = (provider: ProviderName | 'chat') =>
  toolsFor({ route: 'browser', javascript: true, model: { provider, coordinates: 'pixels' } }).map(({ spec }) => spec);
const browse = (vendor: ProviderName, script: ScriptedReply[]) =>
  start(vendor, script, { browser: true, tools: specs(vendor) });
const member = (name: string): ScriptedCall => ({ type: 'raw', toolset: 'browser', name });
const fn = (name: string, input = {}): ScriptedCall => ({ type: 'function', name: `browser_${name}`, input });
const tab = (id: string, active = true, url = `https://${id}.test/`): TabInfo => ({ id, title: id, url, active });
const opened = (id: string): BrowserChange => ({ type: 'tab_opened', tab: id });
const report = (tabs: TabInfo[], changes: BrowserChange[] = [], text = 'OK'): Outcome => ({
  status: 'ok',
  text,
  browser: { tabs, changes },
});
const callOf = (name: string, input = {}): Call => ({ id: '1', steps: [{ kind: 'tool', name, input }] });

it("fits whatever pages do into Claude's blocks, and loses no change", async () => {
  const calls = ['new_tab', 'get_page_text', 'find', 'new_tab'].map(member);
  const { send, answer } = await browse('anthropic', [{ calls }, done]);
  await send();
  const odd = { ...tab('popup', false, `https://bank.test${'x'.repeat(5000)}@evil.test`), title: 'a\n\u202eb\ud800' };
  const tabs = [...Array.from({ length: 120 }, (_, at) => tab(`t${at}`, false)), odd, tab('new')];
  const downloads = Array.from({ length: 250 }, (_, at): BrowserChange[] => [
    { type: 'download_started', id: `d${at}`, url: '' },
    { type: 'download_completed', id: `d${at}`, url: '', path: at === 0 ? '/a\nb' : '/a', bytes: 1 },
  ]).flat();
  const changes = [opened('gone'), opened('popup'), ...downloads, opened('new')];
  const { seen } = await answer([report(tabs, changes), report(tabs, [], ' \n'), report(tabs), report(tabs)]);
  const [first, second, third, fourth] = seen?.results ?? [];
  expect(first?.browser?.tabs.at(-2)).toMatchObject({ title: 'a b\ufffd', url: expect.stringMatching(/^…https/) });
  expect(first?.browser?.changes.slice(0, 3).map(({ tab_id, path }) => tab_id ?? path)).toEqual([
    'new',
    undefined,
    '/a',
  ]);
  expect([first, second, third].map((each) => each?.browser?.changes.length)).toEqual([200, 52, 0]);
  expect([second?.text, second?.browser?.changes[0]?.tab_id, fourth?.status]).toEqual(['(empty)', 'popup', 'failed']);
});

it('shows Claude the screen only when it may need it, and skips in the words of each toolset', async () => {
  const batches = [[member('find')], [member('find'), click, member('find')], [click, member('find')]];
  const { send, answer } = await browse('anthropic', [...batches.map((calls) => ({ calls })), done]);
  await send();
  expect((await answer([report([tab('a')])])).seen?.images).toEqual([]);
  const { seen } = await answer([failed, skipped, skipped]);
  expect(seen?.results.map(({ status }) => status)).toEqual(['failed', 'skipped', 'skipped']);
  expect(seen?.images).toEqual([after]);
  expect((await answer([ok, report([tab('a')])], [], before)).seen?.images).toEqual([before]);
});

it('lets Claude aim at the screen only once it has seen what the browser did to it', async () => {
  const script = [member('navigate'), click, click].map((call) => ({ calls: [call] }));
  const { send, conversation } = await browse('anthropic', script);
  await send();
  const kinds = [];
  for (const outcome of [report([tab('a')]), failed]) {
    conversation.answer({ outcomes: [outcome], notes: [], picture: after });
    kinds.push((await send()).calls[0]?.steps[0]?.kind);
  }
  expect(kinds).toEqual(['invalid', 'action']);
});

it('gives functions to a Claude that lacks the toolset', async () => {
  const error = { status: 400, message: 'This model does not support tool types: browser_toolset_20260801' };
  const { send, answer } = await browse('anthropic', [{ error }, { calls: [fn('list_tabs')] }, done]);
  expect(await send()).toMatchObject({ kind: 'again', warnings: [expect.stringContaining('as functions')] });
  expect((await send()).calls).toMatchObject([{ steps: [{ name: 'browser_list_tabs' }] }]);
  const { seen, body } = await answer([report([tab('a')])]);
  expect(JSON.stringify(body)).not.toContain('browser_toolset');
  expect(seen?.results[0]?.text).toContain('a (active)');
});

it("maps Gemini's navigation to one tool, and gives a URL in every result", async () => {
  const raw = (name: string, input = {}): ScriptedCall => ({ type: 'raw', name, input });
  const calls = [raw('navigate', { url: 'a.test', intent: 'Go.' }), raw('go_back'), raw('go_forward')];
  const { send, answer } = await browse('gemini', [{ calls }, done]);
  expect((await send()).calls.flatMap(({ steps }) => steps)).toEqual(
    ['a.test', 'back', 'forward'].map((url) => ({ kind: 'tool', name: 'browser_navigate', input: { url } })),
  );
  const { seen } = await answer([report([tab('a')]), failed, skipped]);
  expect(seen?.results.map(({ url }) => url)).toEqual(['https://a.test/', 'about:blank', 'about:blank']);
  expect(seen?.functions.filter((name) => /navigate|read_page/.test(name))).toEqual(['browser_read_page']);
});

it.each(['openai', 'gemini'] as const)('tells %s the tabs when they matter', async (vendor) => {
  const calls = ['left_click', 'left_click', 'left_click', 'list_tabs', 'close_tab'].map((name) => fn(name));
  const { send, answer } = await browse(vendor, [{ calls }, done]);
  await send();
  const both = [tab('a'), tab('b', false)];
  const { seen } = await answer([[tab('a')], [tab('a')], both, both, []].map((tabs) => report(tabs)));
  const list = 'OK\nTabs:\na (active): "a" https://a.test/\nb: "b" https://b.test/';
  const texts = ['OK\nThe tab is now at https://a.test/', 'OK', list, list, 'OK\nNo tab is open.'];
  expect(seen?.results.map(({ text }) => text)).toEqual(texts);
});

it('keeps an open model within its context through long reads, and its values as text', async () => {
  const fill = '<tool_call><function=browser_form_input><parameter=value>1.50</parameter></function></tool_call>';
  const reads = { calls: [fn('read_page'), fn('get_page_text')] };
  await using server = await startModelServer(
    'chat-grid',
    ({ turn, text }) => (turn === 1 ? { text: fill } : text.includes(summaryRequest) ? done : reads),
    { measured: true },
  );
  const { model, ...access } = chooseModel(server.model, server.env, server.options);
  const settings = { system: systemPromptFor('browser'), tools: specs('chat'), computer: true, store: false };
  const open = () =>
    openConversation('chat', { ...access, ...settings, model: model.id, coordinates: 'grid', pictureSize: before });
  const history = new History(await open(), open, budgetFor(model));
  const notices: string[] = [];
  const payer = { signal: never, notice: async (words: string) => void notices.push(words), charge: () => {} };
  const page = `${'link "Invoice" [ref_1]\n'.repeat(2150)}A frame could not be read.`;
  history.say('Read.', before);
  for (let turn = 0; turn < 16; turn++) {
    const { calls } = await history.send(payer);
    if (turn === 0) expect(calls).toMatchObject([{ steps: [{ input: { value: '1.50' } }] }]);
    history.answer({ outcomes: calls.map(() => report([tab('a')], [], page)), notes: [], picture: after });
  }
  expect(server.violations).toEqual([]);
  expect(new Set(notices.map((notice) => notice.replace(/.* from /, '')))).toEqual(new Set(["the model's summary."]));
  expect(server.requests[2]?.seen?.results[1]?.text).toMatch(/]\n\(\d+ characters do not fit[^]*could not be read\.$/);
});

it('names controls and tabs once the reads are gone', () => {
  const memory = new Memory();
  const calls = [callOf('browser_read_page'), callOf('browser_left_click', { target: { type: 'ref', ref: 'ref_7' } })];
  memory.noteReply({ ...emptyReply(), kind: 'calls', calls });
  const outcomes = ['form\n  button "Pay" [ref_7]', 'Clicked.'].map((text) => report([tab('a')], [], text));
  memory.noteFeedback({ outcomes, notes: [], picture: before });
  expect(memory.briefing(2000, true)).toMatch(/"target":button "Pay" \[ref_7]} \(ok\)[^]*> a \(active\)/);
});

it.each<[string, (turn: number) => string, boolean]>([
  ['browser_wait', () => 'Waited 1s.', false],
  ['browser_read_page', (turn) => `link "Invoice ${turn}" [ref_1]`, false],
  ['browser_read_page', (turn) => `link "Invoice" [ref_${turn}]`, true],
])('judges whether %s goes round in circles, case %$', async (name, textAt, isStuck) => {
  const watch = new StuckWatch(() => 0);
  const screen = { picture: before, unsteady: [], epoch: 0 } as unknown as Observation;
  const verdicts = [];
  for (let turn = 0; turn < 9; turn++)
    verdicts.push(await watch.judge([callOf(name)], [report([tab('a')], [], textAt(turn))], screen, false));
  expect(verdicts.includes('stuck')).toBe(isStuck);
});
