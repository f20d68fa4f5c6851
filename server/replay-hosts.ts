// Which desktops of this process can replay a flow. It loads none of a desktop's code, so `mcp --url` runs on any system.
import type { Computer } from '../protocol/computer.ts';
import type { Replays } from './replays.ts';

export const replayHosts = new WeakMap<Computer, Replays>();
