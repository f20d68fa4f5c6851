// What a flow needs in the browser that no input made: its downloads by name, and the same start for each row.
import { basename } from 'node:path/posix';
import { quote } from '../../../base/text.ts';
import { passwordMark } from '../../../protocol/passwords.ts';
import type { WrittenTarget } from '../../../protocol/targets.ts';
import { mapLeaves } from '../../variables.ts';
import { frontOf, isOnWeb } from '../browsing.ts';
import { byHand } from '../programs.ts';
import { splitAddress } from './addresses.ts';
import { controlOf, doubt, fieldsOf, type Item, literally, type Noted, type Plan, variable, Written } from './plan.ts';

/** A download never replaces a file, so the next one has another name. The steps that use it get its path from a variable. */
export function nameDownloads(plan: Plan): void {
  const { items } = plan;
  for (const [at, item] of items.entries()) {
    const { before, after } = item.scene ?? {};
    const fresh = after?.browser?.downloads.filter((path) => !before?.browser?.downloads.includes(path)) ?? [];
    const [path] = fresh;
    if (!path) continue;
    const name = fresh.length === 1 && /^(click|key|goto|select)$/.test(item.kind) && plan.declare('download');
    if (name) item.behind.push({ kind: 'download', args: { as: name } });
    for (const later of items.slice(at + 1)) {
      const isWhole = (text: string): boolean => text === path || (later.kind === 'upload' && text === basename(path));
      later.args = mapLeaves(later.args, (leaf, place) => {
        if (typeof leaf !== 'string' || place.at(-1) === 'window' || later.kind === 'activate') return leaf;
        if (name && isWhole(leaf.replace(/\n$/, '')))
          return new Written(variable(name).template + (leaf.endsWith('\n') ? '\n' : ''));
        const file = fresh.map((each) => basename(each)).find((each) => leaf.includes(each));
        if (file) doubt(later, `This step names ${quote(file)}, and another row's download may get another name.`);
        return leaf;
      });
    }
  }
}

/** The flow does not scroll as the recording did, so a place on the screen would be another place in the page. */
export function askForScroll(item: Item): void {
  const { browser } = item.scene?.before ?? {};
  const { at, image, nth, row, within, css } = fieldsOf(item) as WrittenTarget;
  const isByPlace = item.kind === 'drag' || (item.fragile ?? image ?? nth) !== undefined;
  const findsItself = (row ?? css ?? (at && within)) !== undefined || /^(scroll|key|type)$/.test(item.kind);
  if (browser?.wasScrolled && controlOf(item)?.window === browser.window && isByPlace && !findsItself)
    item.ahead.push(byHand('the next step goes by its place in a page that was scrolled', 'scroll to its target'));
}

/** The steps that take each row back to where the first began, after `once` steps of setting up. */
export function backToStart(plan: Plan, once: number): Noted[] {
  const { items, hasVariables } = plan;
  const own = items.slice(once).filter(({ scene }) => scene);
  const [start, end] = [own[0]?.scene?.before, own.at(-1)?.scene?.after];
  if (!hasVariables || !end?.browser) return [];
  const leavesTabs = end.browser.tabs.length > 1 && (start?.browser?.tabs.length ?? 0) <= 1;
  const closing = leavesTabs ? [{ kind: 'tab', args: { do: 'closeOthers' } }] : [];
  const { url = '' } = frontOf(start) ?? {};
  const hasLeft = items[once]?.kind !== 'goto' && isOnWeb(url) && url !== frontOf(end)?.url;
  const canReturn = !start?.browser?.isAnswerToForm && !url.includes(passwordMark);
  const [server, rest] = splitAddress(url, plan);
  const going = {
    kind: 'goto',
    args: new Written(server + literally(rest)),
    reviews: ['Each row starts at this address.'],
  };
  return [...closing, ...(hasLeft && canReturn ? [going] : [])];
}
