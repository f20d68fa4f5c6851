import { isGtk4 } from '../tree/atspi.ts';
import { descendants, type UiNode, type UiWindow } from '../tree/node.ts';
import type { Context, Thing } from './context.ts';

/** Whether typing here ends at a tab or a line break, so that what follows goes somewhere else. */
export function isOneLineField(thing: Thing | undefined): thing is Thing {
  return (
    thing !== undefined &&
    thing.role !== 'cell' &&
    thing.role !== 'table' &&
    !thing.multiLine &&
    (thing.editable === true || thing.passwordLength !== undefined)
  );
}

export function passwordRisk(
  window: UiWindow,
  focus: UiNode | undefined,
): Pick<Context, 'nearPassword' | 'mayBeMasked'> {
  const isEmpty = focus?.role === 'textbox' && !focus.multiLine && focus.value === '';
  const canMask = focus?.page !== undefined || isGtk4(window.toolkit ?? '');
  return {
    nearPassword: descendants(window).some(({ passwordLength }) => passwordLength !== undefined) || undefined,
    mayBeMasked: (isEmpty && canMask) || window.tree === 'not responding' || undefined,
  };
}

/** The characters that may move the focus if they are typed now, perhaps into a password field. */
export function focusMovers({ focus, nearPassword, mayBeMasked }: Partial<Context> = {}): string[] {
  const isControl = /^(button|link|checkbox|radio|switch|combobox|listbox|option|menuitem)/.test(focus?.role ?? '');
  if (focus?.multiLine && !isControl) return nearPassword ? ['\t'] : [];
  return nearPassword || mayBeMasked || isControl || isOneLineField(focus) ? ['\t', '\r\n', '\r', '\n'] : [];
}
