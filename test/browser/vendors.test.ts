// Each vendor's model fills in a form on the browser route, through its real SDK and its strict server.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readEarlier } from '../../agent/earlier.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { type Question, summarise } from '../../protocol/questions.ts';
import type { ScriptedCall } from '../providers/index.ts';
import { orderForm, startPortal } from '../support/portal.ts';
import { onRef, playModel, refIn } from './model.ts';

let computer: LocalComputer;
beforeAll(async () => {
  computer = await LocalComputer.launch();
});
afterAll(() => computer.close());

test.each(['anthropic', 'gemini', 'openai', 'chat-grid'] as const)('%s places an order', async (vendor) => {
  using portal = await startPortal({ '/': orderForm });
  const [home, saved] = [`${portal.url}/`, `${portal.url}/orders`];
  const asked: string[] = [];
  const alsoAsk = async (question: Question) => {
    asked.push(summarise(question));
    return { decision: 'approved' as const };
  };
  const model = await playModel(computer, vendor, { alsoAsk });
  const { browser, turn, out } = model;
  const navigate: ScriptedCall =
    vendor === 'gemini'
      ? { type: 'raw', name: 'navigate', input: { url: home }, confirm: 'It is a new site.' }
      : browser('navigate', { url: home });
  // The first of these starts the browser.
  const opened = await turn(...(vendor === 'anthropic' ? [browser('new_tab')] : []), navigate, browser('read_page'));
  const tree = opened.results.at(-1)?.text ?? '';
  const { results, images } = await turn(
    browser('form_input', { ...onRef(refIn(tree, 'textbox "Customer')), value: `Zoë ${vendor}` }),
    ...(vendor === 'gemini' ? [{ type: 'screenshot' } as const] : []),
    browser('left_click', onRef(refIn(tree, 'button "Place order'))),
    browser('list_tabs'),
  );
  expect([...opened.results, ...results].filter(({ status }) => status !== 'ok')).toEqual([]);
  expect(portal.posts).toMatchObject([{ customer: `Zoë ${vendor}`, city: 'Leeds' }]);

  if (vendor === 'anthropic') {
    expect(results.at(-1)?.browser?.tabs).toContainEqual(expect.objectContaining({ url: saved, active: true }));
    expect(images).toEqual([]);
  } else {
    expect(results.at(-2)?.text).toContain(`The tab is now at ${saved}`);
    expect(results.at(-1)?.text).toContain(`(active): "Saved" ${saved}`);
  }
  if (vendor === 'gemini') {
    expect([asked, opened.results[0]?.acknowledged]).toEqual([[`go to ${home}`], true]);
    expect(results.map(({ url }) => url)).toEqual([home, home, saved, saved]);
    expect((await turn({ type: 'raw', name: 'go_back' })).results).toMatchObject([{ status: 'ok', url: home }]);
  }
  expect(await model.finish()).toMatchObject({ status: 'done' });
  const record = (await readEarlier('run', () => out)).record.join('\n');
  expect(record).toContain(`go to ${home}: done`);
  expect(record).toMatch(/Zoë.*Customer.*: done[^]*click.*Place order.*: done/);
});
