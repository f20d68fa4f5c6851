// The browser route's tools. Each call ends with a look at the tabs, which the model is told about.
import { DeskhandError } from '../../../base/errors.ts';
import { Form } from '../../../library/form.ts';
import type { BrowserChange, BrowserState } from '../../../protocol/browser.ts';
import type { Computer } from '../../../protocol/computer.ts';
import { unlessTakeover } from '../../../protocol/takeover.ts';
import type { Feedback } from '../../provider.ts';
import type { ToolOptions } from '../../settings.ts';
import { defineTool, type Tool, type ToolContext, type ToolResult } from '../tool.ts';
import type { Member } from './member.ts';
import { pageMembers } from './page.ts';
import { pointingMembers } from './pointing.ts';
import { Visit } from './visit.ts';

/** How long a page or a download that an input has set off is waited for. */
const arrivalMs = 5000;
const toldDownloads = 20;

function wordsFor(change: BrowserChange, all: BrowserChange[]): string[] {
  if (change.type === 'download_completed') return [`Downloaded ${change.path} (${change.bytes} bytes).`];
  if (change.type === 'download_failed') return [`The download of ${change.url} failed. ${change.error}`];
  const isRunning =
    change.type === 'download_started' && all.findLast((other) => 'id' in other && other.id === change.id) === change;
  return isRunning ? [`The download of ${change.url} has started, and is not finished.`] : [];
}

/** One run's use of the browser. */
class Browsing {
  readonly #form = new Form();
  /** The last change that has been in a result, and the last that has been put in words. */
  #reported: number | undefined;
  #told: number | undefined;

  async run(member: Member, input: Record<string, unknown>, context: ToolContext): Promise<ToolResult> {
    const look = (waitMs = 0): Promise<BrowserState> =>
      context.computer.query('tabs', { after: this.#reported, waitMs }, context.signal);
    const before = await look();
    this.#reported ??= before.position;
    this.#told ??= before.position;
    const newDialog = ({ dialog }: BrowserState): string | undefined =>
      dialog?.id === before.dialog?.id ? undefined : dialog?.text;
    const visit = new Visit(context, before, this.#form, (input.tab_id as string | undefined) || undefined);
    const done = await member.run(input, visit).catch(async (error: unknown) => {
      const now = error instanceof DeskhandError && error.code !== 'desktop_lost' ? await look() : before;
      if (!now.dialog) await visit.putFocusBack().catch(() => undefined);
      // A dialog holds up whatever was to show that the input had worked.
      const dialog = newDialog(now);
      throw dialog ? new DeskhandError('dialog_open', dialog) : error;
    });
    const { text = '', pictures } = typeof done === 'string' ? { text: done, pictures: undefined } : done;
    const isInput = member.effect === 'input';
    const after = member.effect === 'read' ? before : await look(isInput ? arrivalMs : 0);
    // A key that follows in the same turn would answer a dialog that the model has not seen.
    if (isInput && newDialog(after)) throw new DeskhandError('dialog_open', `${text} ${newDialog(after)}`);
    this.#reported = after.position;
    const loading = isInput && after.isLoading ? ['The next page is still loading.'] : [];
    return { text: [text, ...visit.notes, ...loading].join('\n'), pictures, browser: reportOf(after) };
  }

  /** Downloads go on while the model works in another app. */
  async news(computer: Computer): Promise<Pick<Feedback, 'notes' | 'url'>> {
    const state = await computer.query('tabs', { after: this.#told }).catch(unlessTakeover);
    const { changes = [], tabs = [], position = this.#told } = state ?? {};
    this.#told = position;
    const notes = changes.flatMap((change) => wordsFor(change, changes)).slice(-toldDownloads);
    return { notes, url: tabs.find(({ active }) => active)?.url || 'about:blank' };
  }
}

const reportOf = ({ tabs, changes }: BrowserState): ToolResult['browser'] => ({
  tabs,
  changes: changes.map(({ position: _position, ...change }) => change),
});

/** For a route that has none of these tools. */
export function downloadNews(): NonNullable<Tool['news']> {
  const browsing = new Browsing();
  return async (computer) => ({ notes: (await browsing.news(computer)).notes });
}

/** With `isToolset`, there is one for each member of Anthropic's toolset. */
export function browserTools({ isToolset, javascript }: ToolOptions & { isToolset: boolean }): Tool[] {
  const browsing = new Browsing();
  return Object.entries({ ...pageMembers, ...pointingMembers })
    .filter(([name, { description }]) => (isToolset || description) && (javascript || name !== 'javascript_exec'))
    .map(([name, member]) => ({
      ...defineTool({
        name: `browser_${name}`,
        browserMember: name,
        description: member.description ?? '',
        takes: (!isToolset && member.takesByRef) || member.takes,
        describe: member.describe && ((input) => member.describe?.(input) ?? name),
        mayType: (input) => member.mayType?.(input) ?? [],
        run: (input, context) => browsing.run(member, input, context),
      }),
      news: (computer) => browsing.news(computer),
    }));
}
