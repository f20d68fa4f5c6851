// What the scripted models of the manual's samples do.
import { replies } from '../agent/calls.ts';
import type { Script } from '../providers/index.ts';

export const done = { text: 'Done.' };
export const type = (text: string) => ({ type: 'type' as const, text });
export const key = (keys: string) => ({ type: 'key' as const, keys });
export const writeNote: Script = [
  replies(type('Call Acme'), key('ctrl+s')),
  replies(key('ctrl+a'), type('~/files/note.txt\n')),
  done,
];
