// The tools with which a model runs programs of its own.
import type { Computer } from '../../desktop/computer.ts';
import type { ToolOptions } from '../driving.ts';
import type { Tool } from './tool.ts';

/** Throws a usage error if this desktop may not, or cannot, run what the options ask for. */
export async function assertMayRunPrograms(_options: ToolOptions, _computer?: Computer): Promise<void> {}

export function programTools(_options: ToolOptions): Tool[] {
  return [];
}
