// The one key table: every vendor's spellings, DOM names and X keysyms, in any letter case.
import keySyms from 'x11/lib/keysyms.js';
import { DeskhandError, faultOf } from '../base/errors.ts';
import { nearest } from '../base/suggest.ts';

/** Other names for X keysyms. They win over keysyms of the same name: `meta` and `menu` mean what people mean. */
const aliases: Record<string, string> = {
  Control_L: 'ctrl control ctl ControlLeft CtrlLeft LeftCtrl lctrl ctrl_l ControlOrMeta',
  Control_R: 'ControlRight CtrlRight RightCtrl rctrl ctrl_r',
  Shift_L: 'shift ShiftLeft LeftShift lshift',
  Shift_R: 'ShiftRight RightShift rshift',
  Alt_L: 'alt option opt AltLeft LeftAlt OptionLeft lalt',
  Alt_R: 'AltRight RightAlt OptionRight ralt',
  Super_L: 'super meta cmd command win windows os MetaLeft Meta_L SuperLeft WinLeft OSLeft lwin',
  Super_R: 'MetaRight Meta_R SuperRight WinRight OSRight rwin',
  ISO_Level3_Shift: 'AltGr AltGraph',
  Return: 'Enter',
  Escape: 'Esc',
  BackSpace: 'Backspace bksp',
  Delete: 'Del ForwardDelete',
  Insert: 'Ins',
  space: 'Space Spacebar',
  Up: 'ArrowUp UpArrow',
  Down: 'ArrowDown DownArrow',
  Left: 'ArrowLeft LeftArrow',
  Right: 'ArrowRight RightArrow',
  Prior: 'PageUp PgUp',
  Next: 'PageDown PgDn PgDown',
  Caps_Lock: 'CapsLock caps',
  Print: 'PrintScreen PrtScr PrtSc PrntScrn',
  Menu: 'ContextMenu apps',
  grave: 'Backquote backtick',
  apostrophe: 'Quote',
  equal: 'equals',
  minus: 'dash hyphen',
  period: 'dot',
  asciitilde: 'tilde',
  KP_Enter: 'NumpadEnter',
  KP_Add: 'NumpadAdd add',
  KP_Subtract: 'NumpadSubtract subtract',
  KP_Multiply: 'NumpadMultiply',
  KP_Divide: 'NumpadDivide divide',
  KP_Decimal: 'NumpadDecimal decimal',
  KP_Equal: 'NumpadEqual',
};

/** Vendor keysyms, which the `x11` package's list lacks. The first name is X's. */
const mediaKeys: Record<string, number> = {
  'XF86AudioLowerVolume AudioVolumeDown VolumeDown': 0x1008ff11,
  'XF86AudioMute AudioVolumeMute VolumeMute': 0x1008ff12,
  'XF86AudioRaiseVolume AudioVolumeUp VolumeUp': 0x1008ff13,
  'XF86AudioPlay MediaPlayPause PlayPause': 0x1008ff14,
  'XF86AudioStop MediaStop': 0x1008ff15,
  'XF86AudioPrev MediaTrackPrevious PrevTrack': 0x1008ff16,
  'XF86AudioNext MediaTrackNext NextTrack': 0x1008ff17,
  'XF86HomePage BrowserHome': 0x1008ff18,
  'XF86Search BrowserSearch': 0x1008ff1b,
  'XF86Back BrowserBack': 0x1008ff26,
  'XF86Forward BrowserForward': 0x1008ff27,
  'XF86Stop BrowserStop': 0x1008ff28,
  'XF86Refresh BrowserRefresh': 0x1008ff29,
  'XF86Copy Copy': 0x1008ff57,
  'XF86Cut Cut': 0x1008ff58,
  'XF86Paste Paste': 0x1008ff6d,
  XF86Reload: 0x1008ff73,
};

const xKeysyms = new Map(
  Object.entries(keySyms).flatMap(([name, entry]) =>
    typeof entry === 'object' && name !== 'XK_VoidSymbol' ? [[name.slice('XK_'.length), entry.code] as const] : [],
  ),
);

const friendly = new Map<string, number>();
for (const [keysym, names] of Object.entries(aliases)) {
  for (const name of names.split(' ')) friendly.set(name, xKeysyms.get(keysym) ?? 0);
}
for (const [names, code] of Object.entries(mediaKeys)) for (const name of names.split(' ')) friendly.set(name, code);
for (const letter of 'abcdefghijklmnopqrstuvwxyz') friendly.set(`Key${letter.toUpperCase()}`, letter.charCodeAt(0));
for (let digit = 0; digit <= 9; digit++) {
  friendly.set(`Digit${digit}`, 0x30 + digit);
  for (const name of ['Numpad', 'num']) friendly.set(`${name}${digit}`, 0xffb0 + digit);
}

function fold(name: string): string {
  return name.toLowerCase().replaceAll(/[\s_-]/g, '');
}

const friendlyByFolded = new Map([...friendly].map(([name, code]) => [fold(name), code]));
let xByFolded: Map<string, number> | undefined;

function looselyInX(wanted: string): number | undefined {
  // Where two keysyms differ only in case, X lists the capital first, so the small letter wins.
  xByFolded ??= new Map([...xKeysyms].map(([name, code]) => [fold(name), code]));
  return xByFolded.get(fold(wanted));
}

export const keysyms = { tab: 0xff09, enter: 0xff0d, shift: 0xffe1, alt: 0xffe9 } as const;

export function isModifier(keysym: number): boolean {
  return (keysym >= 0xffe1 && keysym <= 0xffee && keysym !== 0xffe5) || keysym === 0xfe03;
}

/** The keysym that stands for a character: its own code in Latin-1, and X's Unicode range beyond. */
export function keysymOf(character: string): number {
  if (character === '\n' || character === '\r') return keysyms.enter;
  if (character === '\t') return keysyms.tab;
  const code = character.codePointAt(0) ?? 0;
  return code < 0x100 ? code : 0x1000000 + code;
}

/** The character that a keysym types, if it types one. Viewers send the old keysyms for many scripts. */
export function characterOf(keysym: number): string | undefined {
  if ((keysym >= 0x20 && keysym < 0x7f) || (keysym >= 0xa0 && keysym < 0x100)) return String.fromCodePoint(keysym);
  if (keysym >= 0x1000100 && keysym <= 0x110ffff) return String.fromCodePoint(keysym - 0x1000000);
  if (keysym >= 0xffaa && keysym <= 0xffb9) return String.fromCodePoint(keysym - 0xff80);
  const entry = Object.values(keySyms).find((each) => typeof each === 'object' && each.code === keysym);
  return typeof entry === 'object' ? /^\((.)\)/u.exec(entry.description ?? '')?.[1] : undefined;
}

/** A name that `parseChord` takes. Left and right modifiers get the same one. */
export function nameOf(keysym: number): string {
  const sided = keysym >= 0xffe1 && keysym <= 0xffec && keysym !== 0xffe5 && keysym % 2 === 0 ? keysym - 1 : keysym;
  // Shift+Tab arrives as a key of its own, and a Mac's Command key as Meta.
  const plain = { 65056: keysyms.tab, 65511: 0xffeb }[sided] ?? sided;
  const named = [...friendly, ...xKeysyms].find(([, code]) => code === plain)?.[0];
  return named ?? characterOf(keysym) ?? `0x${keysym.toString(16)}`;
}

function lookUp(name: string, inChord: boolean): number {
  if (/^([^\p{Cc}\p{Cs}]|[\n\t])$/u.test(name)) {
    // Models write CTRL+A for Ctrl and the A key. Only a letter on its own keeps its case.
    const lower = name.toLowerCase();
    return keysymOf(inChord && lower.length === name.length ? lower : name);
  }
  const found = friendlyByFolded.get(fold(name)) ?? xKeysyms.get(name) ?? looselyInX(name);
  if (found !== undefined) return found;
  const hint = /\s/.test(name)
    ? 'Join the keys of a chord with +, send one key action for each press, and use type for text.'
    : `Did you mean ${JSON.stringify(nearest(name, [...friendly.keys(), ...xKeysyms.keys()])[0])}?`;
  throw new DeskhandError('unknown_key', `Unknown key ${JSON.stringify(name)}, so nothing was pressed. ${hint}`);
}

/** The keysyms of a key or a chord, in the order in which they go down. */
export function parseChord(chord: string): number[] {
  // A + joins two keys, unless it stands where a key is expected.
  const names = Array.from(chord.matchAll(/(\s*\+\s*(?=\+|$)|[^+]+)(?:\+|$)/guy), (match) => match[1] ?? '');
  if (names.length === 0 || names.join('+') !== chord) {
    throw new DeskhandError(
      'unknown_key',
      `${JSON.stringify(chord)} is not a whole chord, so nothing was pressed. Write it like ctrl+s, or ctrl++ for the + key.`,
    );
  }
  return [...new Set(names.map((name) => lookUp(name.trim() || name, names.length > 1)))];
}

/** The keys to hold during a pointer action. Here too a capital letter names its key, not Shift with it. */
export function parseHeld(names: string[] = []): number[] {
  return names.flatMap((name) => parseChord(/^\p{Lu}$/u.test(name) ? name.toLowerCase() : name));
}

/** Whether a chord is one of these, however it is spelt. One that is no chord is none of them. */
export function isOneOf(chord: string, chords: string[]): boolean {
  if (faultOf(() => parseChord(chord)).length > 0) return false;
  const keys = parseChord(chord).join();
  return chords.some((other) => parseChord(other).join() === keys);
}
