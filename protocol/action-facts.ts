// What follows from an action's row in the table.
import { describePoint, type Point } from '../base/geometry.ts';
import { type Action, type KeyUse, traitsOf } from './actions.ts';

export const isInput = (action: Action): boolean => traitsOf(action).effect === 'input';

export const keyUseOf = (action: Action): KeyUse => traitsOf(action).keys(action);

/** The spot that a pointer action aims at, if it names one. */
export function targetOf(action: Action): Point | undefined {
  if ('path' in action) return action.path[0];
  return 'x' in action && action.x !== undefined && action.y !== undefined ? { x: action.x, y: action.y } : undefined;
}

/** The spots whose controls an action works: those that it names, or else the one under the pointer. */
export function aimOf(action: Action | undefined): { points: Point[]; atPointer: boolean } {
  const target = action && targetOf(action);
  if (!action || !target) return { points: [], atPointer: action !== undefined && traitsOf(action).pointer !== 'none' };
  return { points: [target, ...('path' in action ? action.path.slice(-1) : [])], atPointer: false };
}

/** An action in plain words, on one line. The names of its `controls` take the place of coordinates. */
export function describeAction(action: Action, controls: string[] = []): string {
  const [control] = controls;
  // Within one control, only the places tell the ends of a drag apart.
  const names = 'path' in action && control === controls[1] ? [] : controls;
  const ends = aimOf(action).points.map((end, index) => names[index] || describePoint(end));
  const where = control ? ` on ${control}` : ends[0] ? ` at ${ends[0]}` : '';
  const side = 'button' in action && action.button && action.button !== 'left' ? `${action.button} ` : '';
  const { held = [] } = keyUseOf(action);
  const holding = held.length > 0 ? `, holding ${held.join('+')}` : '';
  return traitsOf(action).describe(action, { side, control, where, ends }) + holding;
}

/**
 * Where an app starts, and so its Save As: in the folder that lasts.
 * Terminals, scripts and commands with a relative path start in the home, from which their paths lead.
 */
export function startFolderOf(command: string[]): string {
  const isRelativePath = (word: string, at: number): boolean =>
    !/^([-/~]|\w+:)/.test(word) && (at === 0 ? /^\S*\// : /^[^/]*\.\w+$|^\S*\//).test(word);
  const runsScripts = /(^|\/)((ba|da|z)?sh|u?xterm|[\w-]*terminal|konsole|python[\d.]*|node|perl|ruby|wish)$/.test(
    command[0] ?? '',
  );
  return runsScripts || command.some(isRelativePath) ? '~' : '~/files';
}
