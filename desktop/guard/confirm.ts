// --confirm: asks a person before a control with a certain name is used, by pointer or by key.
import { type Action, targetOf } from '../actions.ts';
import { summarise } from '../approvals.ts';
import { seekConsent } from '../consent.ts';
import { DeskhandError } from '../errors.ts';
import { readPhrases } from '../find/ocr.ts';
import type { Hook } from '../gate.ts';
import { contains, grow, type Point } from '../geometry.ts';
import { isModifier, keysyms, parseChord } from '../input/keys.ts';
import type { LocalComputer } from '../local.ts';
import { descendants, type Snapshot, type UiNode, type UiWindow } from '../tree/node.ts';

const controlRoles = /^(button|link|menuitem|option|checkbox|radio|switch|tab$)/;
const [space = 0, keypadEnter = 0, alt = 0] = ['space', 'KP_Enter', 'alt'].flatMap(parseChord);

const controlsIn = (window: UiWindow): UiNode[] =>
  [...descendants(window)].filter(({ role, disabled }) => controlRoles.test(role) && !disabled);

type Reader = (window: UiWindow) => Promise<Pick<UiNode, 'name' | 'box'>[]>;

async function namesAt({ windows, popups }: Snapshot, point: Point, read: Reader): Promise<string[]> {
  const inPopup = popups.some((popup) => contains(popup, point));
  const top = windows.find(({ minimized, frame }) => !minimized && contains(frame, point));
  const names: string[] = [];
  for (const window of inPopup ? windows : top ? [top] : []) {
    const under = [...descendants(window)].filter(
      (node) => node.view && contains(node.view, point) && Boolean(node.inPopup) === inPopup,
    );
    const controls = under.filter(({ role }) => controlRoles.test(role));
    // Pages make buttons out of plain text and pictures, and a control can be named by nothing but what it holds.
    const named =
      controls.length > 0
        ? controls.flatMap((node) => (node.name ? [node] : [...descendants(node)]))
        : under.filter(({ role }) => role === 'text' || role === 'img');
    names.push(...named.map(({ name }) => name));
    if (!window.unread.some((area) => contains(area, point))) continue;
    names.push(...(await read(window)).filter(({ box }) => contains(grow(box, 24), point)).map(({ name }) => name));
  }
  return names;
}

/** Where it cannot be told which control a key will work, every one that it might counts. */
async function namesForKeys(window: UiWindow, keys: number[], modifiers: number[], read: Reader): Promise<string[]> {
  const isEnter = (key: number): boolean => key === keysyms.enter || key === keypadEnter;
  const controls = controlsIn(window);
  const inMenu = controls.filter(({ inPopup }) => inPopup);
  const focus =
    inMenu.findLast(({ selected, focused }) => selected || focused) ??
    [...descendants(window)].findLast(({ focused }) => focused);
  const all = async (): Promise<string[]> =>
    [...controls, ...(window.tree === 'none' ? await read(window) : [])].map(({ name }) => name);
  const isOnControl = focus !== undefined && controlRoles.test(focus.role);
  const names = isOnControl && keys.some((key) => isEnter(key) || key === space) ? [focus.name] : [];
  const afterTab = keys.includes(keysyms.tab) ? keys.slice(keys.indexOf(keysyms.tab)) : [];
  // Enter in a field, or on a checkbox, works the form's default button. In a text it is a line break, unless with Ctrl.
  const isOnButton = isOnControl && /^(button|link|menuitem|option)/.test(focus.role);
  const submits =
    keys.some(isEnter) && !isOnButton && (modifiers.length > 0 || !(focus?.multiLine || focus?.role === 'table'));
  const isBlind = !focus && keys.length === 1 && keys[0] === space;
  if (submits || isBlind || (!focus?.multiLine && afterTab.some((key) => isEnter(key) || key === space)))
    return [...names, ...(await all())];
  // With Alt, in a menu, or away from any text, a letter works the control that has it underlined.
  const letters = keys.filter((key) => key > space && key < 0x100).map((key) => String.fromCharCode(key).toLowerCase());
  const candidates = modifiers.includes(alt) ? await all() : (inMenu.length > 0 ? inMenu : []).map(({ name }) => name);
  return [...names, ...candidates.filter((name) => letters.some((letter) => name.toLowerCase().includes(letter)))];
}

export function confirmByName(computer: LocalComputer, pattern: RegExp): Hook {
  const { machine, journal } = computer;
  const read: Reader = async ({ unread }) => {
    const frame = await machine.mirror.frame();
    const phrases = await Promise.all(unread.map((area) => readPhrases(frame, area)));
    return phrases.flat().map(({ text, box }) => ({ name: text, box }));
  };
  /** Where a button went down, if that was agreed to: its coming up there is the same click. */
  let agreed: string | undefined;

  async function atStake(action: Action): Promise<string | undefined> {
    const isPointer = ['click', 'drag', 'mouse_down', 'mouse_up'].includes(action.type);
    if (!isPointer && action.type !== 'type' && action.type !== 'key' && action.type !== 'key_down') return undefined;
    const snapshot = await (await machine.tree()).snapshot();
    const active = snapshot.windows.find((window) => window.active);
    const points =
      action.type === 'drag'
        ? [action.path[0], action.path.at(-1)]
        : [targetOf(action) ?? (await machine.mouse.position())];
    const frozen = snapshot.windows.find(
      ({ tree, frame, active }) =>
        tree === 'not responding' && (isPointer ? points.some((point) => point && contains(frame, point)) : active),
    );
    if (frozen) return `something in ${JSON.stringify(frozen.name)}, which is not responding`;
    const chord = 'keys' in action ? parseChord(action.keys) : [];
    const typed =
      action.type === 'type'
        ? Array.from(
            action.text ?? '',
            (letter) =>
              ({ '\n': keysyms.enter, '\r': keysyms.enter, '\t': keysyms.tab })[letter] ?? letter.charCodeAt(0),
          )
        : [];
    const modifiers = [...chord.filter(isModifier), ...machine.keyboard.heldKeysyms];
    const names = isPointer
      ? (await Promise.all(points.map(async (point) => (point ? namesAt(snapshot, point, read) : [])))).flat()
      : active
        ? await namesForKeys(active, [...chord.filter((key) => !isModifier(key)), ...typed], modifiers, read)
        : [];
    const name = names.find((each) => pattern.test(each));
    return name === undefined ? undefined : JSON.stringify(machine.secrets.scrub(name));
  }

  return {
    async before({ action, signal }) {
      const control = await atStake(action);
      const wasAgreed = action.type === 'mouse_up' && control === agreed;
      if (action.type !== 'move') agreed = undefined;
      if (control === undefined || wasAgreed) return;
      const isAtPointer = /^(click|mouse_)/.test(action.type) && !targetOf(action);
      const question = {
        kind: 'approval' as const,
        reason: `It may use ${control}, which --confirm guards.`,
        actions: [isAtPointer ? { ...action, ...(await machine.mouse.position()) } : action],
        typed: computer.typing.list(action),
      };
      const { decision, note } = await journal.asking(question, summarise(question), () =>
        seekConsent(computer, question, { signal, alsoAsk: machine.session.options.alsoAsk }),
      );
      if (decision === 'stale')
        throw new DeskhandError('stale_target', 'The screen changed while a person was being asked. Look again.');
      if (decision !== 'approved') {
        throw new DeskhandError(
          'blocked',
          `A person must agree to the use of ${control}, and ${decision === 'denied' ? `said no${note ? `: ${note}` : ''}` : 'nobody did'}.`,
        );
      }
      if (action.type === 'mouse_down') agreed = control;
    },
  };
}
