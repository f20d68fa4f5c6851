import { type Action, targetOf } from './actions.ts';
import type { Context, Pointed } from './find/context.ts';
import type { Point } from './geometry.ts';
import { isTypedPassword } from './passwords.ts';
import { surfaceRoles } from './tree/node.ts';

export function shorten(text: string, length: number): string {
  const characters = Array.from(text.slice(0, 2 * length + 2));
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : text;
}

const at = ({ x, y }: Point): string => `(${x}, ${y})`;

const roleWords = new Map([
  ['textbox', 'field'],
  ['combobox', 'drop-down'],
  ['menuitem', 'menu item'],
  ['listitem', 'list item'],
  ['treeitem', 'tree item'],
  ['radio', 'radio button'],
  ['spinbutton', 'number field'],
  ['columnheader', 'column header'],
  ['rowheader', 'row header'],
  ['img', 'picture'],
]);

function nameOf(pointed: Pointed): string {
  if ('on' in pointed) return '';
  const { role, name, target } = pointed;
  const own = role && !surfaceRoles.has(role) && (name || target.name || target.label);
  const words = own || target.text;
  return words ? `the ${own ? (roleWords.get(role) ?? role) : 'text'} ${JSON.stringify(shorten(words, 60))}` : '';
}

/** What a person would call the controls that an action aims at, such as `the button "Pay"`. Empty for one with no name. */
export function controlsIn(context: Pick<Context, 'points'> | undefined): string[] {
  return context?.points.map(nameOf) ?? [];
}

/** An action in plain words, on one line. The names of its `controls` take the place of coordinates. */
export function describeAction(action: Action, controls: string[] = []): string {
  const target = targetOf(action);
  const [control] = controls;
  const where = control ? `${action.type === 'click' ? '' : ' on'} ${control}` : target ? ` at ${at(target)}` : '';
  const button = 'button' in action && action.button && action.button !== 'left' ? `${action.button} ` : '';
  const holding = 'hold' in action && action.hold?.length ? `, holding ${action.hold.join('+')}` : '';
  switch (action.type) {
    case 'click':
      return `${['', 'double ', 'triple '][(action.count ?? 1) - 1] ?? ''}${button}click${where}${holding}`;
    case 'move':
      return `move to ${control || at(action)}${holding}`;
    case 'drag': {
      // Within one control, only the places tell the ends apart.
      const names = control === controls[1] ? [] : controls;
      const ends = [...action.path.slice(0, 1), ...action.path.slice(-1)].map((end, index) => names[index] || at(end));
      return `${button}drag from ${ends.join(' to ')}${holding}`;
    }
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
