import { type Action, targetOf } from './actions.ts';
import type { Point } from './geometry.ts';
import { isTypedPassword } from './passwords.ts';

export function shorten(text: string, length: number): string {
  const characters = Array.from(text.slice(0, 2 * length + 2));
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : text;
}

const at = ({ x, y }: Point): string => `(${x}, ${y})`;

/** An action in plain words, on one line. */
export function describeAction(action: Action): string {
  const target = targetOf(action);
  const where = target ? ` at ${at(target)}` : '';
  const button = 'button' in action && action.button && action.button !== 'left' ? `${action.button} ` : '';
  const holding = 'hold' in action && action.hold?.length ? `, holding ${action.hold.join('+')}` : '';
  switch (action.type) {
    case 'click':
      return `${['', 'double ', 'triple '][(action.count ?? 1) - 1] ?? ''}${button}click${where}${holding}`;
    case 'move':
      return `move to ${at(action)}${holding}`;
    case 'drag':
      return `${button}drag from ${[...action.path.slice(0, 1), ...action.path.slice(-1)].map(at).join(' to ')}${holding}`;
    case 'mouse_down':
      return `${button}mouse down${where}`;
    case 'mouse_up':
      return `${button}mouse up${where}`;
    case 'scroll': {
      const axis = (notches: number | undefined, back: string, forth: string): string[] =>
        notches ? [`${notches < 0 ? back : forth} ${Math.abs(notches)}`] : [];
      const ways = [...axis(action.dy, 'up', 'down'), ...axis(action.dx, 'left', 'right')];
      return `scroll ${ways.join(' and ') || 'nowhere'}${where}${holding}`;
    }
    case 'type':
      if (isTypedPassword(action.secret)) return 'type a password';
      return action.text === undefined
        ? `type the secret ${action.secret}`
        : `type ${JSON.stringify(shorten(action.text, 80))}`;
    case 'key': {
      const times = (action.repeat ?? 1) > 1 ? ` ${action.repeat} times` : '';
      return action.holdMs
        ? `hold ${action.keys} for ${action.holdMs / 1000} s${times}`
        : `press ${action.keys}${times}`;
    }
    case 'key_down':
      return `hold down ${action.keys}`;
    case 'key_up':
      return `let go of ${action.keys}`;
    case 'wait':
      return `wait ${action.ms / 1000} s`;
    case 'screenshot':
      return action.region
        ? `zoom in on ${action.region.width}x${action.region.height} at ${at(action.region)}`
        : 'take a screenshot';
    case 'cursor':
      return 'find the pointer';
    case 'open':
      return `open ${shorten(action.command.join(' '), 80)}`;
  }
}
