// --confirm: asks a person before a control with a certain name is used, by pointer or by key.
import { type Action, targetOf } from '../actions.ts';
import { summarise } from '../approvals.ts';
import { overtaken, seekConsent, withControls } from '../consent.ts';
import { DeskhandError } from '../errors.ts';
import { readPhrases } from '../find/ocr.ts';
import type { Hook } from '../gate.ts';
import { contains } from '../geometry.ts';
import { isModifier, parseChord, parseHeld } from '../input/keys.ts';
import { textToKeysyms } from '../input/text.ts';
import type { LocalComputer } from '../local.ts';
import type { Machine } from '../machine.ts';
import { cut } from './cut.ts';
import { activates, type Keys, namesAt, namesForKeys, type Reader } from './reach.ts';
import { withoutPasswords } from './password-typing.ts';

/** X starts to repeat a key after 660 ms. */
const repeatsAfterMs = 500;

/** The keys that an action puts down, if it has any. Those that are held count too: they repeat, and go down again after a text. */
function keysOf(action: Action, { keyboard, secrets }: Machine): Keys | undefined {
  const own =
    action.type === 'type'
      ? textToKeysyms(action.text ?? secrets.valueOf(action.secret ?? ''))
      : action.type === 'key' || action.type === 'key_down'
        ? parseChord(action.keys)
        : parseHeld('hold' in action ? action.hold : []).filter((key) => !isModifier(key));
  if (own.length === 0) return undefined;
  const held = [...keyboard.heldKeysyms];
  const all = [...held, ...own, ...(action.type === 'type' ? held : [])];
  return {
    keys: all.filter((key) => !isModifier(key)),
    modifiers: all.filter(isModifier),
    together: action.type !== 'type',
  };
}

function staysDown(action: Action): boolean {
  return action.type === 'key' ? (action.holdMs ?? 0) >= repeatsAfterMs : action.type !== 'type';
}

export function confirmByName(computer: LocalComputer, pattern: RegExp): Hook {
  const { machine, journal, steering } = computer;
  const read: Reader = async ({ unread }) => {
    const frame = await machine.mirror.frame();
    const phrases = await Promise.all(unread.map((area) => readPhrases(frame, area)));
    return phrases.flat().map(({ text, box }) => ({ name: text, box }));
  };
  /** Where a button went down, if that was agreed to: its coming up there is the same click. */
  let agreed: string | undefined;

  async function atStake(action: Action): Promise<string | undefined> {
    const isPointer = ['click', 'drag', 'mouse_down', 'mouse_up'].includes(action.type);
    const keys = keysOf(action, machine);
    if (!isPointer && !keys) return undefined;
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
    const names = await Promise.all([
      ...(isPointer ? points : []).map(async (point) => (point ? namesAt(snapshot, point, read) : [])),
      active && keys ? namesForKeys(active, keys, read) : [],
    ]);
    const name = names.flat().find((each) => pattern.test(each));
    if (name !== undefined) return JSON.stringify(machine.secrets.scrub(name));
    return keys?.keys.some(activates) && staysDown(action)
      ? 'any control that gets the focus while Enter or Space is held down'
      : undefined;
  }

  return {
    cut: (action) => cut(action, machine),
    async before({ action, signal }) {
      const control = await atStake(action);
      const wasAgreed = action.type === 'mouse_up' && control === agreed;
      if (action.type !== 'move') agreed = undefined;
      if (control === undefined || wasAgreed) return;
      const isAtPointer = /^(click|mouse_)/.test(action.type) && !targetOf(action);
      const unnamed = await withoutPasswords(computer, {
        kind: 'approval',
        reason: `It may use ${control}, so --confirm asks first.`,
        actions: [isAtPointer ? { ...action, ...(await machine.mouse.position()) } : action],
        typed: computer.typing.list(action),
      });
      const question = await withControls(computer, unnamed);
      const { decision, note } = await journal.asking(question, summarise(question), () =>
        seekConsent(computer, question, { signal, steering, alsoAsk: machine.session.options.alsoAsk }),
      );
      if (decision === 'withdrawn') throw new DeskhandError('overtaken', `Not executed: ${overtaken}`);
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
