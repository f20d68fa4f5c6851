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
    z.strictObject({ url, status: number(200, 599).optional().describe('What the server answers'), ...timed }),
    {
      ...inBrowser,
      effect: 'command',
      short: ['url', url],
      about: "Go to an address in the desktop's browser",
      faults: (args) => addressFaults(args.url),
    },
  ),
  tab: row(z.strictObject({ do: verb, title: words.optional() }), {
    ...inBrowser,
    effect: 'command',
    short: ['do', verb],
    about: 'Open, show or close a tab of the browser',
    faults(args) {
      if (args.do === 'switch') return args.title ? [] : ['switch needs the title of a tab. Add title.'];
      return args.title && args.do !== 'close' ? [`title does not go with ${args.do}. Leave it out.`] : [];
    },
  }),
  upload: row(
    z.strictObject({
      label: words.optional().describe("The file field's whole caption"),
      css: words.optional(),
      nth: number(-10_000, 10_000).optional(),
      files: files.describe('In ~/files'),
      ...timed,
    }),
    {
      ...inBrowser,
      effect: 'input',
      about: "Give files to a page's file field",
      faults: ({ label, css }) => (Boolean(label) === Boolean(css) ? ['Give either label or css.'] : []),
    },
  ),
  download: row(z.strictObject({ as: name, ...timed }), {
    ...inBrowser,
    effect: 'none',
    sets: 'as',
    about: 'Wait for the download that the step before has begun, and put its path into a variable',
  }),
};
