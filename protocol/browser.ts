// The desktop's browser: a Chromium that is read through its pipe, and worked through X like any other app.
import { z } from 'zod';
import { DeskhandError } from '../base/errors.ts';
import { quote, quoteUpTo } from '../base/text.ts';

export const browserLimits = {
  tabs: 100,
  urlCharacters: 32_000,
  readCharacters: 50_000,
  foundElements: 20,
  uploadMegabytes: 50,
  loadMs: 30_000,
  answerMs: 10_000,
} as const;

export const chromiumMissing =
  'This desktop has no Chromium. Build the image with --build-arg APPS=chromium, or without the image run "sudo apt-get install chromium".';

export const historyMoves = ['back', 'forward', 'reload'] as const;
export type HistoryMove = (typeof historyMoves)[number];

export const isHistoryMove = (url: string): url is HistoryMove => (historyMoves as readonly string[]).includes(url);

/** An address as people write it, made whole. With no scheme it is https. */
export function webAddress(given: string): string {
  const text = given.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i.test(text.replaceAll(/[\t\r\n]/g, ''));
  const url = /^[/\\~.]/.test(text) ? null : URL.parse(hasScheme ? text : `https://${text}`);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url.href;
  const why = url ? `only http and https are opened, and not ${url.protocol}` : 'it is not a web address';
  throw new DeskhandError(
    'bad_request',
    `Cannot go to ${quote(given)}: ${why}. Give an address such as https://example.com.`,
  );
}

/** An element of the page in front, in any of its frames. A `ref` comes from reading the page. */
export const elementSchema = z
  .strictObject({
    ref: z.string().max(40).optional(),
    css: z.string().min(1).max(4000).optional(),
    label: z.string().min(1).max(4000).optional(),
    nth: z.int().optional(),
    title: z.string().max(1000).optional().describe('What a timeline calls it'),
  })
  .refine(({ ref, css, label }) => ref ?? css ?? label, 'give ref, css or label');

export type PageElement = z.infer<typeof elementSchema>;

export const describeElement = ({ ref, css, label, title }: PageElement): string =>
  title ?? ref ?? (css === undefined ? `the field labelled ${quote(label ?? '')}` : `css ${quoteUpTo(200, css)}`);

/** What is known of the element behind a ref. `css` finds it again, by its place in the page if it `isByPlace`. */
export type ElementInfo = {
  tab: string;
  title: string;
  role: string;
  /** An input's type, or else its tag. */
  type: string;
  isEditable: boolean;
  options: { value: string; label: string; isOffered: boolean; isChosen: boolean }[];
  css?: string;
  isByPlace: boolean;
};

export type TabInfo = { id: string; title: string; url: string; active: boolean };

export type BrowserChange =
  | { type: 'tab_opened'; tab: string }
  | { type: 'download_started'; id: string; url: string }
  | { type: 'download_completed'; id: string; url: string; path: string; bytes: number }
  | { type: 'download_failed'; id: string; url: string; error: string };

/** If there are tabs, exactly one is active. */
export type BrowserReport = { tabs: TabInfo[]; changes: BrowserChange[] };

export type BrowserState = Omit<BrowserReport, 'changes'> & {
  /** Each change has its number, and `position` is that of the last. */
  changes: (BrowserChange & { position: number })[];
  position: number;
  /** The active tab's window, and whether that has the keyboard. */
  window?: { id: number; isInFront: boolean };
  /** Of the active tab's page. */
  status?: number;
  isLoading?: boolean;
  dialog?: PageDialog & { id: string };
};

/** `type` is the browser's word, such as `confirm` or `beforeunload`. `text` is what it says, and how to answer it. */
export type PageDialog = { type: string; text: string };

export function noSuchTab(id: string | undefined, open: { id: string }[]): DeskhandError {
  const ids = open.map((each) => each.id).join(', ');
  return new DeskhandError('not_found', `There is no tab ${JSON.stringify(id)}. These are open: ${ids}.`);
}

const tab = z.string().max(100).optional();

export const pageReadSchema = z.discriminatedUnion('as', [
  z.object({
    as: z.literal('tree'),
    tab,
    filter: z.enum(['interactive', 'all']).optional(),
    depth: z.int().min(1).optional(),
    ref: z.string().max(40).optional(),
  }),
  z.object({ as: z.literal('matches'), tab, query: z.string().max(2000) }),
  z.object({ as: z.enum(['text', 'console', 'network']), tab }),
]);

export type PageRead = z.infer<typeof pageReadSchema>;

/** Why code that works a page directly, past the gate, may not run on this desktop. */
export function whyNoScripts(
  what: string,
  { confirm, secrets }: { confirm?: string; secrets: string[] },
): string | undefined {
  if (confirm !== undefined)
    return `${what} cannot go with --confirm, as it can use any control without anyone being asked. Run without one of the two.`;
  return secrets.length > 0
    ? `${what} cannot go with secrets, as it can read them from the page. Run without one of the two.`
    : undefined;
}
