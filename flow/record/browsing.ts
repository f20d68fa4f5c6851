// The patterns of the desktop's browser: its own actions, and what a person does in its toolbar.
import type { TabInfo } from '../../protocol/browser.ts';
import type { InputContext } from '../../protocol/context.ts';
import type { ShownText } from '../../protocol/shown.ts';
import { isControl, type Move } from './moves.ts';
import { byHand } from './programs.ts';
import type { RecordedStep } from './recorded-step.ts';
import { browses, presses, type Rule, takeWhile } from './rule.ts';

export const frontOf = (context?: InputContext): TabInfo | undefined =>
  context?.browser?.tabs.find(({ active }) => active);

export const isOnWeb = (url = ''): boolean => /^https?:/.test(url);

/** `then` is how things stood once the page had come. */
export function goingTo(url: string, then?: InputContext): RecordedStep {
  const { status = 0 } = then?.browser ?? {};
  return { kind: 'goto', args: { url, status: status >= 400 ? status : undefined } };
}

/** A click or a key that opens, closes or shows a tab is known by what came of it. */
function tabSteps({ before, after }: Move): RecordedStep[] {
  const [earlier = [], later = []] = [before.browser?.tabs, after.browser?.tabs];
  const closed = earlier.find(({ id }) => !later.some((tab) => tab.id === id));
  if (closed) return [{ kind: 'tab', args: { do: 'close', title: closed.active ? undefined : closed.title } }];
  if (later.length > earlier.length) return [{ kind: 'tab', args: { do: 'new' } }];
  const front = frontOf(after);
  return front && front.id !== frontOf(before)?.id ? [{ kind: 'tab', args: { do: 'switch', title: front.title } }] : [];
}

export const request: Rule = ([move, next]) => {
  const { action, after } = move;
  if (action.type === 'tab') {
    const meant = move.before.browser?.tabs.find(({ id }) => id === action.id);
    const title = meant?.active ? undefined : (meant?.title ?? action.title);
    return { steps: action.do === 'switch' && !title ? [] : [{ kind: 'tab', args: { do: action.do, title } }] };
  }
  if (action.type === 'goto') {
    const isWrongTurn = (after.browser?.status ?? 0) >= 400 && next?.action.type === 'goto' && isOnWeb(next.action.url);
    return { steps: isWrongTurn ? [] : [goingTo(action.url, after)] };
  }
  if (action.type !== 'upload') return undefined;
  const { css, label, nth } = action.element;
  const step = {
    kind: 'upload',
    args: { css: css?.replace(/="([a-z][\w-]*)"]$/i, '=$1]'), label, nth, files: action.files },
  };
  return {
    steps: [(css ?? label) ? step : byHand('this file field has no name', `upload ${action.files.join(', ')}`)],
  };
};

const toAddressBar = ['ctrl+l', 'alt+d', 'F6'];
const tabChords = ['ctrl+t', 'ctrl+w', 'ctrl+Tab', 'ctrl+shift+Tab', 'ctrl+PageDown', 'ctrl+PageUp'];
const moveOf: Record<string, string | undefined> = { Back: 'back', Forward: 'forward', Reload: 'reload' };

const isInBrowser = ({ browser, windows }: InputContext): boolean =>
  windows.some(({ id, active }) => active && id === browser?.window);

function worksAddressBar(move: Move): boolean {
  const { action, before } = move;
  const isKeys = action.type === 'key' || action.type === 'type';
  const control = isKeys ? before.focus : before.points[0];
  if (isInBrowser(before) && presses(toAddressBar, move)) return true;
  return isControl(control) && control.inToolbar === true && control.editable === true && !presses(tabChords, move);
}

const enters = (move: Move): boolean =>
  presses(['Enter'], move) || (move.action.type === 'type' && move.action.text?.endsWith('\n') === true);

/** The browser completes an address as it is typed, so one that is not whole is taken from where it has led. */
export const addressBar: Rule = (moves) => {
  if (!worksAddressBar(moves[0])) return undefined;
  const run = takeWhile(
    moves,
    (move, at) => (worksAddressBar(move) || browses(move)) && !moves.slice(0, at).some(enters),
  );
  const next = moves[run.length];
  const [picked] = next?.before.points ?? [];
  if (next && !run.some(enters) && isControl(picked) && picked.inPopup) run.push(next);
  else if (!run.some(enters)) return undefined;
  const { after } = run.at(-1) ?? moves[0];
  const typed = run
    .map(({ action }) => (action.type === 'type' ? (action.text ?? '\0') : ''))
    .join('')
    .trim();
  const isEdited = run.some(
    (move) => move.action.type === 'key' && !presses([...toAddressBar, 'ctrl+a', 'Enter'], move),
  );
  const isWhole = isOnWeb(typed) && !typed.includes('\0') && !isEdited && run.some(enters);
  const url = isWhole ? typed : frontOf(after)?.url;
  return url && isOnWeb(url) ? { steps: [goingTo(url, after)], used: run.length } : undefined;
};

export const toolbar: Rule = ([move]) => {
  const [control] = move.before.points;
  const isClick = move.action.type === 'click' && isControl(control) && control.inToolbar;
  if (!isClick && !(isInBrowser(move.before) && presses(tabChords, move))) return undefined;
  const where = isClick && control.role === 'button' ? moveOf[control.name ?? ''] : undefined;
  const steps = where ? [goingTo(where, move.after)] : tabSteps(move);
  return steps.length > 0 || (isClick && control.role === 'tab') ? { steps } : undefined;
};

/** A page is still there under its alert, so it has neither gone when that opens nor come when that closes. */
export function withPagesUnderDialogs(moves: Move[]): Move[] {
  let page: ShownText[] = [];
  const whole = (context: InputContext): InputContext => {
    const { browser, shown = [] } = context;
    if (browser?.hasDialog)
      return { ...context, shown: [...shown.filter((each) => !page.some(({ ref }) => ref === each.ref)), ...page] };
    page = shown.filter(({ window, inDialog }) => window === browser?.window && !inDialog);
    return context;
  };
  return moves.map((move) => ({ ...move, before: whole(move.before), after: whole(move.after) }));
}

/** A step scrolls to its own target. What showed before a page was scrolled can still be where a value came from. */
export function withoutPageScrolls(moves: Move[]): Move[] {
  return moves.reduceRight<Move[]>(([next, ...later], move) => {
    if (move.action.type !== 'scroll_to') return next ? [move, next, ...later] : [move];
    if (!next) return [];
    const { shown = [] } = next.before;
    const passed = move.before.shown?.filter(({ ref }) => !shown.some((each) => each.ref === ref)) ?? [];
    return [{ ...next, before: { ...next.before, passed: [...passed, ...(next.before.passed ?? [])] } }, ...later];
  }, []);
}
