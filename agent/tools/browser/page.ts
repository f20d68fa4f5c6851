// The browser's functions that go to pages, read them and fill them in, and those for tabs.
import { z } from 'zod';
import { DeskhandError } from '../../../base/errors.ts';
import { quote, shorten } from '../../../base/text.ts';
import { isHistoryMove, type PageElement, webAddress } from '../../../protocol/browser.ts';
import { oneLine } from '../../providers/tabs.ts';
import { formInput } from './form-input.ts';
import { inTab, type Member, member, ref, refTarget } from './member.ts';

const tabId = z.strictObject({ tab_id: z.string().min(1).max(100) });

const reader = (as: 'text' | 'console' | 'network', summary: string, description: string): Member =>
  member({
    description,
    takes: inTab({}),
    effect: 'read',
    describe: () => summary,
    run: (_input, visit) => visit.read({ as }),
  });

const tabChange = (verb: 'switch' | 'close', description: string): Member =>
  member({
    description,
    takes: tabId,
    effect: 'tabs',
    async run(_input, visit) {
      const { id, title } = visit.tab();
      await visit.act({ type: 'tab', do: verb, id, title });
      return {};
    },
  });

export const pageMembers: Record<string, Member> = {
  navigate: member({
    description: 'Go to an http or https address, or "back", "forward" or "reload". It starts the browser if need be.',
    takes: inTab({ url: z.string().trim().min(1) }),
    effect: 'input',
    async run({ url, tab_id: id }, visit) {
      const where = isHistoryMove(url.toLowerCase()) ? url.toLowerCase() : webAddress(url);
      if (id) await visit.bringToFront();
      await visit.act({ type: 'goto', url: where });
      const { tabs, status, changes, dialog } = await visit.query('tabs', { after: visit.state.position });
      if (changes.some(({ type }) => type === 'download_started'))
        return 'That address is a download. The tab is as it was.';
      // The page that is to be left may have opened it.
      if (dialog) return 'The navigation is not finished.';
      const tab = tabs.find(({ active }) => active);
      return `Navigated to ${tab?.url} — ${oneLine(tab?.title ?? '')}${status ? ` (HTTP ${status})` : ''}`;
    },
  }),
  read_page: member({
    description:
      'Read a web page as a tree of elements, each with a ref to act on. By default, it gives what is in view.',
    takes: inTab({
      filter: z
        .enum(['interactive', 'all'])
        .optional()
        .describe('Only the controls in view, or also what is out of view.'),
      depth: z.int().min(1).optional(),
      ref: ref.optional().describe('Read only this element and what it holds.'),
    }),
    effect: 'read',
    describe: () => 'read the page',
    run: ({ filter, depth, ref: part }, visit) => visit.read({ as: 'tree', filter, depth, ref: part }),
  }),
  find: member({
    description:
      'Find elements anywhere in a web page by their words and kind, such as "Open link of invoice 1042". It gives refs.',
    takes: inTab({ query: z.string().trim().min(1).max(2000) }),
    effect: 'read',
    describe: ({ query }) => `find ${quote(query)} in the page`,
    run: ({ query }, visit) => visit.read({ as: 'matches', query }),
  }),
  get_page_text: reader('text', "read the page's text", "Read all of a web page's text, with a tab between cells."),
  read_console: reader('console', "read the page's console", 'Read what a page has logged since the last read.'),
  read_network: reader(
    'network',
    "read the page's requests",
    'List the requests that a page has made since the last read.',
  ),
  form_input: formInput,
  scroll_to: member({
    description: 'Scroll an element of a page into view.',
    takes: inTab({ target: refTarget }),
    effect: 'input',
    async run({ target }, visit) {
      const { title } = await visit.element(target.ref);
      await visit.act({ type: 'scroll_to', element: { ref: target.ref, title } });
      return `Scrolled to ${target.ref}.`;
    },
  }),
  file_upload: member({
    description: "Give files from ~/files to a page's file field.",
    takes: inTab({
      target: refTarget,
      paths: z.array(z.string()).optional(),
      document_ids: z.array(z.string()).optional(),
    }),
    takesByRef: inTab({ target: refTarget, paths: z.array(z.string()).describe('Such as ~/files/receipt.pdf.') }),
    effect: 'input',
    async run({ target, paths = [], document_ids: ids = [] }, visit) {
      if (ids.length > 0 || paths.length === 0)
        throw new DeskhandError('bad_request', 'No documents are staged here. Give paths in ~/files.');
      const { css, isByPlace } = await visit.element(target.ref, true);
      // The ref decides. A recording keeps the selector.
      const element: PageElement = { ref: target.ref, ...(!isByPlace && { css }) };
      await visit.act({ type: 'upload', element, files: paths });
      return 'Uploaded.';
    },
  }),
  javascript_exec: member({
    description: 'Run JavaScript in a page, and get the value of its last expression.',
    takes: inTab({ text: z.string().max(65_536) }),
    effect: 'input',
    describe: ({ text }) => `run JavaScript: ${shorten(text.trim().replaceAll(/\s+/g, ' '), 120)}`,
    run: ({ text }, visit) => visit.bringToFront().then(() => visit.query('evaluate', { code: text })),
  }),
  new_tab: member({
    description: 'Open an empty tab, which becomes the active one.',
    takes: z.strictObject({}),
    effect: 'tabs',
    run: (_input, visit) => visit.act({ type: 'tab', do: 'new' }).then(() => ({})),
  }),
  list_tabs: member({
    description: "List the browser's tabs.",
    takes: z.strictObject({}),
    effect: 'read',
    describe: () => 'list the tabs',
    run: async () => ({}),
  }),
  switch_tab: tabChange('switch', 'Make a tab the active one.'),
  close_tab: tabChange('close', 'Close a tab.'),
};
