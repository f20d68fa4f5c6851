// The rows of the table of steps that only the desktop's browser can do.
import { z } from 'zod';
import { addressFaults } from './address.ts';
import { name, number, timed, words } from './fields.ts';
import { row } from './step-traits.ts';

const inBrowser = { heals: false, needsBrowser: true } as const;
const url = words.describe('An http or https address, or back, forward or reload');
const verb = z.enum(['new', 'switch', 'close', 'closeOthers']);
const files = z.union([words.transform((file) => [file]), z.array(words).min(1).max(100)], {
  error: 'must be a file in ~/files, or a list of them',
});

export const browserKinds = {
  goto: row(
    z.strictObject({
      url,
      status: number(200, 599)
        .optional()
        .describe('The HTTP status that the page must have. By default, 400 and above fail the step'),
      ...timed,
    }),
    {
      ...inBrowser,
      effect: 'command',
      short: ['url', url],
      about:
        "Go to an address in the desktop's browser, which is started if need be. The step waits up to 30 s for the page",
      example: 'goto: https://portal.example/orders',
      faults: (args) => addressFaults(args.url),
    },
  ),
  tab: row(
    z.strictObject({
      do: verb.describe('What to do'),
      title: words
        .optional()
        .describe("The tab's title. `switch` needs it, and `close` without it closes the tab in front"),
    }),
    {
      ...inBrowser,
      effect: 'command',
      short: ['do', verb],
      about: "Open, show or close a tab of the desktop's browser",
      example: 'tab: { do: switch, title: Orders }',
      faults(args) {
        if (args.do === 'switch') return args.title ? [] : ['switch needs the title of a tab. Add title.'];
        return args.title && args.do !== 'close' ? [`title does not go with ${args.do}. Leave it out.`] : [];
      },
    },
  ),
  upload: row(
    z.strictObject({
      label: words.optional().describe("The file field's whole caption"),
      css: words.optional().describe('A selector for the file field, instead of `label`'),
      nth: number(-10_000, 10_000).optional().describe('Which match, from 0. -1 is the last'),
      files: files.describe('A file in ~/files, or a list of such files'),
      ...timed,
    }),
    {
      ...inBrowser,
      effect: 'input',
      about: "Give files to a page's file field, even a hidden one. No file chooser opens",
      example: 'upload: { label: Receipt, files: receipt.pdf }',
      faults: ({ label, css }) => (Boolean(label) === Boolean(css) ? ['Give either label or css.'] : []),
    },
  ),
  download: row(z.strictObject({ as: name.describe("The variable that gets the file's path"), ...timed }), {
    ...inBrowser,
    effect: 'none',
    sets: 'as',
    about: 'Wait up to 60 s for the download that the previous step has started',
    example: 'download: { as: slip }',
  }),
};
