// What each vendor's calls mean in our actions, for a picture of 1000 by 500. Points are not yet scaled.
import type { ProviderName } from '../../agent/models.ts';
import type { Action } from '../../protocol/actions.ts';

type Input = Record<string, unknown>;

const at = { x: 10, y: 20 };
const to = { x: 30, y: 40 };
const coordinate = [10, 20];

export const translations: Record<ProviderName, [name: string, input: Input, ...actions: Action[]][]> = {
  anthropic: [
    ['screenshot', {}, { type: 'screenshot' }],
    ['zoom', { region: [10, 20, 110, 70] }, { type: 'screenshot', region: { ...at, width: 100, height: 50 } }],
    ['left_click', { coordinate, text: 'ctrl+shift' }, { type: 'click', ...at, hold: ['ctrl', 'shift'] }],
    ['left_click', { text: null }, { type: 'click' }],
    ['right_click', { coordinate }, { type: 'click', ...at, button: 'right' }],
    ['middle_click', { coordinate }, { type: 'click', ...at, button: 'middle' }],
    ['double_click', { coordinate }, { type: 'click', ...at, count: 2 }],
    ['triple_click', { coordinate }, { type: 'click', ...at, count: 3 }],
    [
      'left_click_drag',
      { start_coordinate: coordinate, coordinate: [30, 40], text: 'alt' },
      { type: 'drag', path: [at, to], hold: ['alt'] },
    ],
    ['mouse_move', { coordinate }, { type: 'move', ...at }],
    ['left_mouse_down', {}, { type: 'mouse_down' }],
    ['left_mouse_up', {}, { type: 'mouse_up' }],
    ['cursor_position', {}, { type: 'cursor' }],
    ['scroll', { coordinate, scroll_direction: 'up', scroll_amount: 3 }, { type: 'scroll', ...at, dy: -3 }],
    [
      'scroll',
      { scroll_direction: 'right', scroll_amount: 2, text: 'ctrl' },
      { type: 'scroll', dx: 2, hold: ['ctrl'] },
    ],
    ['type', { text: 'Zoë\n' }, { type: 'type', text: 'Zoë\n' }],
    ['key', { text: 'alt+Tab', repeat: 2 }, { type: 'key', keys: 'alt+Tab', repeat: 2 }],
    ['hold_key', { text: 'shift', duration: 1.5 }, { type: 'key', keys: 'shift', holdMs: 1500 }],
    ['wait', { duration: 2 }, { type: 'wait', ms: 2000 }],
  ],
  openai: [
    ['click', { ...at, button: 'left', keys: null }, { type: 'click', ...at }],
    ['click', { ...at, button: 'wheel' }, { type: 'click', ...at, button: 'middle' }],
    ['click', { ...at, button: 'back', keys: ['SHIFT'] }, { type: 'click', ...at, button: 'back', hold: ['SHIFT'] }],
    ['double_click', at, { type: 'click', ...at, count: 2 }],
    ['move', { ...at, keys: ['ALT'] }, { type: 'move', ...at, hold: ['ALT'] }],
    ['drag', { path: [at, [30, 40], at] }, { type: 'drag', path: [at, to, at] }],
    ['scroll', { ...at, scroll_x: -20, scroll_y: 340 }, { type: 'scroll', ...at, dx: -1, dy: 3 }],
    ['keypress', { keys: ['CTRL', 'A'] }, { type: 'key', keys: 'CTRL+a' }],
    ['type', { text: 'Zoë\n' }, { type: 'type', text: 'Zoë\n' }],
    ['wait', {}, { type: 'wait', ms: 1000 }],
    ['screenshot', {}, { type: 'screenshot' }],
  ],
  gemini: [
    ['click', { ...at, intent: 'Press it' }, { type: 'click', ...at }],
    ['double_click', at, { type: 'click', ...at, count: 2 }],
    ['triple_click', at, { type: 'click', ...at, count: 3 }],
    ['middle_click', at, { type: 'click', ...at, button: 'middle' }],
    ['right_click', at, { type: 'click', ...at, button: 'right' }],
    ['move', at, { type: 'move', ...at }],
    ['mouse_down', at, { type: 'mouse_down', ...at }],
    ['mouse_up', at, { type: 'mouse_up', ...at }],
    ['type', { text: 'Zoë' }, { type: 'type', text: 'Zoë' }],
    ['type', { text: 'a', press_enter: true }, { type: 'type', text: 'a' }, { type: 'key', keys: 'Return' }],
    ['drag_and_drop', { start_x: 10, start_y: 20, end_x: 30, end_y: 40 }, { type: 'drag', path: [at, to] }],
    ['drag_and_drop', { ...at, destination_x: 30, destination_y: 40 }, { type: 'drag', path: [at, to] }],
    ['scroll', { ...at, direction: 'down', magnitude_in_wheel_clicks: 5 }, { type: 'scroll', ...at, dy: 5 }],
    ['scroll', { ...at, direction: 'left', magnitude_in_pixels: 200 }, { type: 'scroll', ...at, dx: -2 }],
    ['scroll', { ...at, direction: 'up', magnitude: 800 }, { type: 'scroll', ...at, dy: -4 }],
    ['scroll', { ...at, direction: 'right' }, { type: 'scroll', ...at, dx: 3 }],
    ['press_key', { key: 'enter' }, { type: 'key', keys: 'enter' }],
    ['key_down', { key: 'Shift_L' }, { type: 'key_down', keys: 'Shift_L' }],
    ['key_up', { key: 'Shift_L' }, { type: 'key_up', keys: 'Shift_L' }],
    ['hotkey', { keys: ['ctrl', 's'] }, { type: 'key', keys: 'ctrl+s' }],
    ['wait', {}, { type: 'wait', ms: 1000 }],
    ['wait', { seconds: 3 }, { type: 'wait', ms: 3000 }],
    ['take_screenshot', {}, { type: 'screenshot' }],
  ],
};

export const untranslatable: Record<ProviderName, [name: string, input: Input, message: string][]> = {
  anthropic: [
    ['teleport', {}, 'no action "teleport"'],
    ['constructor', {}, 'no action "constructor"'],
    ['left_click', { coordinates: coordinate }, 'coordinates'],
    ['left_click', { coordinate: null }, 'coordinate: must be [x, y]'],
    ['double_click', { coordinate: [10] }, 'coordinate: must be [x, y]'],
    ['right_click', { coordinate: [10, null] }, 'coordinate.1'],
    ['scroll', { coordinate: null, scroll_direction: 'up', scroll_amount: 3 }, 'coordinate: must be [x, y]'],
    ['zoom', { region: [50, 50, 10, 10] }, 'x1 > x0'],
    ['key', { text: 'a', repeat: 101 }, 'repeat'],
    ['wait', { duration: 301 }, 'duration'],
  ],
  openai: [
    ['open', { command: ['xterm'] }, 'no action "open"'],
    ['click', { x: 10 }, 'y:'],
    ['click', { x: null, y: null }, 'x:'],
    ['scroll', { x: null, y: null, scroll_y: 100 }, 'x:'],
    ['drag', { path: [at, null] }, 'path.1'],
    ['drag', { path: [at] }, 'path'],
    ['keypress', { keys: [] }, 'keys'],
  ],
  gemini: [
    ['navigate', { url: 'about:blank' }, 'no action "navigate"'],
    ['click', { x: null, y: null }, 'x:'],
    ['mouse_down', { x: 10 }, 'y:'],
    ['click', { x: '10', y: 20 }, 'x:'],
    ['click', { ...at, safety_decision: { decision: 'maybe' } }, 'not recognised'],
  ],
};
