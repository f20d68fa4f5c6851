// The rows of the table of actions that only the desktop's browser can do.
import { z } from 'zod';
import { quote, shorten } from '../base/text.ts';
import { always, argument, limits, never, row, withNeither } from './action-traits.ts';
import { browserLimits, describeElement, elementSchema, isHistoryMove } from './browser.ts';

const element = elementSchema.describe(
  'The element, by a `css` selector, its `label`, or a `ref` from reading the page. `nth` picks one of several matches',
);
const inBrowser = { ...withNeither, effect: 'input', isAtomic: never } as const;

export const browserActions = {
  goto: row({
    about: "Go to an address in the desktop's browser, which is started if need be",
    fields: {
      url: z
        .string()
        .trim()
        .min(1)
        .max(browserLimits.urlCharacters)
        .describe('An http or https address, or back, forward or reload'),
      timeoutMs: z
        .int()
        .min(1)
        .max(limits.openMs)
        .optional()
        .describe('How long to wait for the page, in milliseconds (default: 30 s)'),
    },
    ...inBrowser,
    describe: ({ url }) =>
      url === 'reload' ? 'reload the page' : isHistoryMove(url) ? `go ${url}` : `go to ${shorten(url, 200)}`,
  }),
  tab: row({
    about: "Open, show or close a tab of the desktop's browser",
    fields: {
      do: z.enum(['new', 'switch', 'close']).describe('What to do'),
      id: z.string().max(100).optional().describe("The tab's id"),
      title: z
        .string()
        .max(8000)
        .optional()
        .describe('Names the tab if there is no id. With neither, it is the one in front'),
    },
    ...inBrowser,
    describe: ({ do: verb, id, title }) =>
      verb === 'new'
        ? 'open a tab'
        : `${verb === 'close' ? verb : 'switch to'} ${title ? `the tab ${quote(title)}` : (id ?? 'the tab')}`,
  }),
  scroll_to: row({
    about: "Scroll an element of the page in the desktop's browser into view",
    fields: { element },
    ...inBrowser,
    isAtomic: always,
    describe: ({ element }) => `scroll to ${describeElement(element)}`,
  }),
  upload: row({
    about: "Give files to a page's file field in the desktop's browser",
    fields: {
      element,
      files: z.array(argument.min(1).max(4096)).min(1).max(100).describe('Files in ~/files'),
    },
    ...inBrowser,
    describe: ({ element, files }) =>
      `upload ${shorten(files.join(', '), 200)} to ${describeElement(element.css ? { css: element.css } : element)}`,
  }),
};
