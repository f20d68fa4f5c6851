import type { Model } from '../models.ts';
import type { ToolOptions } from '../settings.ts';
import { browserTools } from './browser/index.ts';
import { openTool } from './open.ts';
import { peopleTools } from './people.ts';
import { programTools } from './programs.ts';
import type { Tool } from './tool.ts';
import { treeTools } from './tree.ts';

/** A new set for each run, as a tool may hold a process. */
export function toolsFor(options: ToolOptions & { model?: Pick<Model, 'coordinates' | 'provider'> }): Tool[] {
  const hasBrowser = options.route === 'browser';
  return [
    ...programTools(options),
    ...(hasBrowser ? browserTools({ ...options, isToolset: options.model?.provider === 'anthropic' }) : []),
    ...(options.pixelsOnly ? [] : treeTools(openTool(hasBrowser || options.route === 'playwright'))),
    ...peopleTools,
  ];
}
