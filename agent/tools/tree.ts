// What a model can do beside looking at pixels: read, act on what it has read, and wait for words.
import { z } from 'zod';
import { DeskhandError } from '../../base/errors.ts';
import { quote } from '../../base/text.ts';

import { Form } from '../../library/form.ts';
import type { Locator } from '../../library/locator.ts';
import { Refs } from '../../library/refs.ts';
import { toMatcher } from '../../library/scope.ts';
import { NotYet } from '../../library/waiter.ts';

import { withSecrets } from '../../protocol/secrets.ts';
import { desktopOf, readyLimitMs } from './library.ts';
import { defineTool, type Tool } from './tool.ts';

/** About 5,000 tokens. */
const pageCharacters = 16_000;

/** Cut at a line's end where there is one, and never within a character. */
export function pageOf(text: string, from: number): { page: string; next?: number } {
  if (text.length - from <= pageCharacters) return { page: text.slice(from) };
  const limit = from + pageCharacters;
  const lineEnd = text.lastIndexOf('\n', limit - 1) + 1;
  const next =
    lineEnd > from + pageCharacters / 2 ? lineEnd : limit - Number(/[\udc00-\udfff]/.test(text[limit] ?? ''));
  return { page: text.slice(from, next), next };
}

function readTool(refs: Refs): Tool {
  return defineTool({
    name: 'read_screen',
    description:
      'Read windows exactly, without pixels. "tree" lists the controls in view, each with a ref for act_on, but no empty cells. "text" gives one window\'s words, also those scrolled away, with a tab between cells.',
    takes: z.object({
      as: z.enum(['tree', 'text']),
      window: z.string().max(500).optional().describe('Part of a title. By default, the topmost window.'),
      from: z.int().min(0).optional().describe('Where to go on after a cut.'),
    }),
    describe: ({ as, window }) => `read the ${as} of ${window ? JSON.stringify(window) : 'the topmost window'}`,
    async run({ as, window: title, from = 0 }, { computer }) {
      const windows = await computer.query('windows', {});
      const top = windows.find(({ minimized }) => !minimized);
      const window = title ? toMatcher(title) : top && toMatcher(top.title, { exact: true });
      const text = await (as === 'text' ? computer.query('text', { window }) : computer.query('snapshot', { window }));
      const titles = `Windows: ${windows.map((each) => JSON.stringify(each.title)).join(', ') || 'none'}.`;
      if (!text) return { error: `There is no such window. ${titles}` };
      const { page, next } = pageOf(text, from);
      if (as === 'tree') refs.note(page);
      const cut = next === undefined ? [] : [`Cut at ${next} of ${text.length} characters: go on with from=${next}.`];
      return {
        text: [page.trimEnd() || 'There is no more.', ...cut, ...(windows.length > 1 ? [titles] : [])].join('\n'),
      };
    },
  });
}

const verbs = {
  click: (it) => it.click(),
  double_click: (it) => it.dblclick(),
  right_click: (it) => it.click({ button: 'right' }),
  hover: (it) => it.hover(),
  fill: async (it, text) => it.fill(withSecrets(text, (await it.waiter.query('guards', {})).secrets)),
  select: (it, text) => it.selectOption(text),
  check: (it) => it.check(),
  uncheck: (it) => it.uncheck(),
} satisfies Record<string, (it: Locator, text: string) => Promise<void>>;

function actTool(refs: Refs): Tool {
  const form = new Form();
  return defineTool({
    name: 'act_on',
    description:
      'Act on a ref from read_screen. It fails if the control has gone or changed. "fill" sets a field, a cell, a slider or a date (YYYY-MM-DD), and fails if the app changes the value.',
    takes: z
      .object({
        ref: z.string().max(20).describe('Such as e12.'),
        action: z.enum(Object.keys(verbs) as (keyof typeof verbs)[]),
        text: z.string().optional().describe('The value to fill, or the option to select.'),
      })
      .refine(({ action, text }) => text !== undefined || !/fill|select/.test(action), 'fill and select need text'),
    describe: ({ ref, action, text }) =>
      `${action.replace('_', ' ')} ${refs.describe(ref)}${text && /fill|select/.test(action) ? `: ${quote(text)}` : ''}`,
    mayType: ({ action, text }) => (action === 'fill' && text ? [text] : []),
    async run({ ref, action, text = '' }, context) {
      const notes: string[] = [];
      const locator = (await desktopOf(context, readyLimitMs, { form, onNote: (note) => notes.push(note) })).find({
        ref,
      });
      await refs.assertCurrent(ref, locator);
      await verbs[action](locator, text);
      return notes.length > 0 ? { text: notes.join('\n') } : {};
    },
  });
}

const waitTool = defineTool({
  name: 'wait_for_text',
  description: 'Wait until some text is on the screen, or has gone. One call can replace many screenshots.',
  takes: z.object({
    text: z.string().trim().min(1).max(1000),
    gone: z.boolean().optional(),
    seconds: z.number().min(0).max(300).optional().describe('The most to wait. By default, 30.'),
  }),
  describe: ({ text, gone }) => `wait for ${JSON.stringify(text)}${gone ? ' to go' : ''}`,
  async run({ text, gone = false, seconds = 30 }, context) {
    const desktop = await desktopOf(context, seconds * 1000);
    const expected = `the text ${JSON.stringify(text)} to ${gone ? 'go' : 'appear'}`;
    await desktop.waiter.until({ expected }, {}, async () => {
      const { count, doubt, epoch } = await desktop.getByText(text).look({ thorough: gone });
      if (context.people.hasNews || epoch !== context.epoch)
        throw new DeskhandError('overtaken', 'A person stepped in during the wait.');
      if (gone ? count === 0 && !doubt : count > 0) return true;
      if (count === 0 && doubt) return new NotYet(doubt.message, 'timeout', [], true);
      return new NotYet(count > 0 ? 'it was still there' : 'it was not on the screen');
    });
    return { text: gone ? 'It has gone.' : 'It is there.' };
  },
});

export function treeTools(open: Tool): Tool[] {
  const refs = new Refs();
  return [readTool(refs), actTool(refs), open, waitTool];
}
