import type { ToolOptions } from '../settings.ts';
import { peopleTools } from './people.ts';
import { programTools } from './programs.ts';
import type { Tool } from './tool.ts';
import { treeTools } from './tree.ts';

/** A new set for each run, as a tool may hold a process. */
export function toolsFor(options: ToolOptions): Tool[] {
  return [...programTools(options), ...(options.pixelsOnly ? [] : treeTools()), ...peopleTools];
}
