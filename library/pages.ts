// What is asked of the desktop's browser itself: addresses, uploads and downloads.
import { codeOf, DeskhandError, messageOf, usageError } from '../base/errors.ts';
import { quoteUpTo } from '../base/text.ts';
import { browserLimits, describeElement, type PageElement } from '../protocol/browser.ts';
import type { Target } from '../protocol/targets.ts';
import { beforeClick } from './entries.ts';
import { NotYet, type TimeoutOption, type Waiter } from './waiter.ts';

export type GotoOptions = TimeoutOption & {
  /** What the server must answer. By default, anything below 400 will do. */
  status?: number;
  /** The next step answers, if the page before asks whether to leave it. */
  mayAsk?: boolean;
};

const downloadLimitMs = 60_000;

/** An error page, or the page before, may have the same controls as the one that was meant. */
export async function assertArrival(waiter: Waiter, { status: wanted, mayAsk }: GotoOptions): Promise<void> {
  const { tabs, status, dialog } = await waiter.queryWhenFree('tabs', {});
  if (dialog?.type === 'beforeunload') {
    if (mayAsk) return;
    throw new DeskhandError(
      'dialog_open',
      'The previous page asks whether to leave it. Add a step after this one that clicks its Leave button.',
    );
  }
  if (wanted === undefined ? (status ?? 0) < 400 : status === wanted) return;
  const url = quoteUpTo(300, tabs.find(({ active }) => active)?.url ?? '');
  const fix =
    wanted === undefined ? `. Check the address. If you expect this answer, add status: ${status}` : `, not ${wanted}`;
  throw new DeskhandError('navigation_failed', `${url} answered ${status ?? 'nothing'}${fix}.`);
}

/** Until the tab that a click has opened has its page, an older one may be the only one with that title. */
export function untilTabsHaveTitles(waiter: Waiter): Promise<unknown> {
  return waiter.until('tell the tabs apart', { timeout: browserLimits.loadMs, yields: true }, async () =>
    (await waiter.query('tabs', {})).isLoading ? new NotYet('the tab in front is still loading its page') : true,
  );
}

/** A file field is often hidden, so it is looked for in the page, and not on the screen. */
function fileField({ css, label, nth, ...others }: Target): PageElement {
  const words = label && 'text' in label ? label.text : undefined;
  if ((css === undefined) === (words === undefined) || Object.values(others).some((value) => value !== undefined))
    throw usageError('A file field is found by its whole label or by a selector. Use getByLabel or locator alone.');
  return { css, label: words, nth };
}

export async function upload(waiter: Waiter, target: Target, files: string[], options: TimeoutOption): Promise<void> {
  const element = fileField(target);
  await waiter.whenFree(() => beforeClick(waiter));
  await waiter.until(`upload to ${describeElement(element)}`, { ...options, yields: true }, () =>
    waiter
      .perform([{ type: 'upload', element, files }])
      .catch((error: unknown) =>
        codeOf(error) === 'not_found'
          ? new NotYet(messageOf(error).replace(/^The /, 'the '), 'not_found')
          : Promise.reject(error),
      ),
  );
}

/** Waits for the one download that has begun since the browser's changes were at `after`, and gives its path. */
export function downloaded(waiter: Waiter, after: number, { timeout = downloadLimitMs }: TimeoutOption) {
  return waiter.until('get the download', { timeout, yields: true }, async (): Promise<string | NotYet> => {
    const { changes } = await waiter.query('tabs', { after });
    const [begun, other] = changes.filter((change) => change.type === 'download_started');
    if (other)
      throw new DeskhandError(
        'ambiguous',
        'The previous step started several downloads, and a download step can wait for only one.',
      );
    const last = changes.findLast((change) => 'id' in change && change.id === begun?.id);
    if (last?.type === 'download_failed') throw new DeskhandError('no_effect', `The download failed. ${last.error}`);
    if (last?.type === 'download_completed') return last.path;
    return new NotYet(begun ? 'it has not finished' : 'the previous step did not start one');
  });
}
